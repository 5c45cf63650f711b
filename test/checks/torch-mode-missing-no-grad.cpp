// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/script.h>
#include <torch/torch.h>

namespace missing_no_grad {
using namespace torch;
namespace F = nn::functional;

struct NetImpl : nn::Module {
  nn::Sequential body =
      register_module("body", nn::Sequential(nn::Linear(2, 2), nn::Dropout()));
  Tensor forward(Tensor x) { return body->forward(x); }
};
TORCH_MODULE(Net);
using Batches = std::vector<data::Example<>>;
float accuracy(Tensor, Tensor);
inline float two_models(Net encoder, Net decoder, const Batches &batches) {
  encoder->eval();
  decoder->eval();
  float sum = 0;
  for (const auto &batch : batches) {
    auto code = encoder(
        batch.data); // CHECK: :[[@LINE]]:{{.*}} [torch-mode-missing-no-grad]
    sum += accuracy(decoder(code), batch.target);
  }
  return sum;
}
inline float scripted(jit::Module model, Tensor x) {
  model.eval();
  return model.forward({x})
      .toTensor()
      .sum()
      .item<float>(); // CHECK: :[[@LINE]]:{{.*}} [torch-mode-missing-no-grad]
}
inline void guard_ends_early(Net model, Tensor x) {
  model->eval();
  {
    NoGradGuard no_grad;
    std::cout << model(x);
  }
  std::cout << model(
      x); // CHECK: :[[@LINE]]:{{.*}} [torch-mode-missing-no-grad]
}

// The rest must stay silent.

inline void guarded_by_caller(Net model, Tensor x) {
  model->eval();
  std::cout << model(x);
}
inline void caller(Net model, Tensor x) {
  std::optional<NoGradGuard> no_grad(std::in_place);
  guarded_by_caller(model, x);
}
void attribute(Tensor);
inline Tensor wants_graph(Net model, Tensor x, std::vector<Tensor> &out) {
  model->eval();
  std::cout << model(x).sum().detach();
  auto y = model(x);
  std::cout << y.detach();
  std::cout << autograd::grad({model(x).sum()}, {x})[0];
  attribute(model(x));
  out.push_back(model(x));
  return model(x).softmax(1);
}
inline void frozen(Net model, Tensor x) {
  model->eval();
  for (auto &parameter : model->parameters())
    parameter.requires_grad_(false);
  std::cout << model(x);
}
struct Forces : nn::Module {
  Tensor forward(Tensor x) {
    return autograd::grad({x.square().sum()}, {x})[0];
  }
};
inline void differentiates_inside(Forces &model, Tensor x) {
  model.eval();
  std::cout << model.forward(x);
}

} // namespace missing_no_grad
