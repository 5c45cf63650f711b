// Correct code that comes close to a fault of memory or of autograd.
// RUN: nntidy check %s --

#include <cstring>
#include <deque>
#include <future>
#include <torch/script.h>
#include <torch/torch.h>

namespace near_faults {
using torch::Tensor;
using Tensors = std::vector<Tensor>;
namespace nn = torch::nn;

inline void refilled(torch::jit::Module &model) {
  torch::NoGradGuard no_grad;
  std::vector<torch::jit::IValue> cleared, slot(1);
  std::deque<Tensor> queue;
  for (int frame = 0; frame < 9; ++frame) {
    std::vector<float> values(4);
    cleared.clear();
    cleared.push_back(torch::from_blob(values.data(), {4}));
    slot[0] = torch::from_blob(values.data(), {4});
    queue.push_back(torch::from_blob(values.data(), {4}));
    model.forward(cleared);
    model.forward(slot);
    std::cout << queue.front().sum();
    queue.pop_front();
  }
}
inline Tensor clonedOnHost() {
  const torch::Device device =
      torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  std::vector<float> values(4);
  Tensor moved = torch::from_blob(values.data(), {4}).to(device);
  return moved.is_cpu() ? moved.clone() : moved;
}
inline Tensor copiedEitherWay(bool gpu) {
  std::vector<float> values(4);
  Tensor all = torch::from_blob(values.data(), {4});
  if (gpu)
    all = all.to(torch::kCUDA);
  if (!gpu)
    all = all.clone();
  return all;
}
inline float takenAgain(bool scales) {
  Tensor row = torch::rand({4}), other = torch::rand({4});
  const float *first = row.data_ptr<float>(), *second = other.data_ptr<float>();
  const c10::Storage kept = other.storage();
  other = Tensor();
  if (scales)
    row = row * 2;
  if (scales)
    first = row.data_ptr<float>();
  return *first + *second;
}
inline Tensor channelsLast(const float *pixels) {
  Tensor image = torch::empty({2, 8, 8, 3}).permute({0, 3, 1, 2});
  std::memcpy(image.data_ptr(), pixels, image.nbytes());
  return image;
}
inline float strideWrittenOut(int row) {
  Tensor boxes = torch::rand({9, 6}).slice(1, 0, 4);
  return boxes.data_ptr<float>()[row * 6 + 2];
}
class Normalizer {
public:
  void open() { torch::load(centre, "centre.pt"); }
  Tensor &spread() { return width; }
  Tensor apply(Tensor x) { return (x - centre) / width; }

private:
  Tensor centre, width;
};
inline Tensor foundByCallback(nn::Sequential model) {
  Tensor last;
  model->apply([&](nn::Module &each) { last = each.parameters().back(); });
  return last * 2;
}
inline Tensor liveReference() {
  Tensor point = torch::ones({2}, torch::requires_grad());
  const Tensor &slope = point.grad();
  point.sum().backward();
  return slope.norm();
}
inline Tensor filledThenReplaced(Tensor x) {
  Tensors listed(2, x), cut(2, x), ones(2, x.clone());
  listed = {x * 2, x * 3};
  listed[0] += 1;
  cut[0].detach_();
  for (Tensor &each : ones)
    each.fill_(1);
  return listed[0] + cut[1] + ones[1];
}
inline Tensor floored(Tensor count) {
  return count.masked_fill(count == 0, std::numeric_limits<float>::min());
}
struct Peak : torch::autograd::Function<Peak> {
  static Tensors forward(torch::autograd::AutogradContext *context, Tensor x) {
    Tensor where = x.argmax(0);
    context->saved_data["where"] = where;
    return {x.amax(0), where};
  }
  static Tensors backward(torch::autograd::AutogradContext *, Tensors up) {
    return {up[0]};
  }
};
inline void learnIfAble(nn::Linear model, Tensor x) {
  Tensor loss = model(x).sum();
  if (loss.requires_grad())
    loss.backward();
}
inline void validate(Tensor x) {
  torch::NoGradGuard no_grad;
  learnIfAble(nn::Linear(2, 2), x);
}
inline void throughFuture(Tensor x) {
  nn::Linear body(2, 2), head(2, 2);
  body->eval();
  torch::optim::SGD optimizer(body->parameters(), 0.1);
  optimizer.zero_grad();
  head(std::async([&] { return body(x); }).get()).sum().backward();
  optimizer.step();
}
struct Lazy : nn::Module {
  nn::Linear head{nullptr};
  Lazy() {
    ensure();
    ensure();
  }
  void ensure() {
    if (!head)
      head = register_module("head", nn::Linear(2, 2));
  }
};
struct FreshCopy : nn::Cloneable<FreshCopy> {
  nn::Linear head{2, 2};
  FreshCopy() { reset(); }
  FreshCopy(const FreshCopy &other) : Cloneable(other) {}
  void reset() override { register_module("head", head); }
};
} // namespace near_faults
