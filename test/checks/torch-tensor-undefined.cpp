// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace undefined {
using torch::Tensor;
namespace nn = torch::nn;

struct AffineImpl : nn::Module {
  explicit AffineImpl(bool shifts) {
    gain = register_parameter("gain", torch::ones({2}));
    if (shifts)
      shift = register_parameter("shift", torch::zeros({2}));
  }
  // CHECK: :[[@LINE+3]]:48: warning: 'shift' is undefined here; this will throw [torch-tensor-undefined]
  // CHECK: :[[@LINE+3]]:16: note: it gets no value here
  // CHECK: :[[@LINE+4]]:57: note: reached through this call
  Tensor forward(Tensor x) { return x * gain + shift; }
  Tensor gain, shift;
};
inline Tensor withoutShift() { return AffineImpl(false).forward(torch::ones({2})); }
// CHECK: :[[@LINE+3]]:63: warning: 'mask' is undefined here; this will throw [torch-tensor-undefined]
// CHECK: :[[@LINE+2]]:44: note: it gets no value here
// CHECK: :[[@LINE+2]]:36: note: reached through this call
inline Tensor masked(Tensor x, Tensor mask = {}) { return x * mask; }
inline Tensor byDefault() { return masked(torch::ones({2})); }
inline float afterClearing(Tensor x, Tensor y) {
  nn::Linear model(4, 1);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  torch::mse_loss(model(x), y).backward();
  optimizer.step();
  optimizer.zero_grad();
  // CHECK: :[[@LINE+2]]:22: warning: this gradient is undefined, and an operation needs it; this will throw [torch-tensor-undefined]
  // CHECK: :[[@LINE-2]]:13: note: this drops the gradients, and no backward() follows
  return model->bias.grad().abs().item<float>();
}
inline void beforeBackward() {
  Tensor point = torch::ones({2}, torch::requires_grad());
  for (int i = 0; i < 9; ++i) {
    // CHECK: :[[@LINE+2]]:11: warning: this gradient is undefined, and an operation needs it; this will throw [torch-tensor-undefined]
    // CHECK: :[[@LINE-3]]:18: note: there is no backward() between here and there
    point.grad().zero_();
    point.sum().backward();
  }
}

// The rest must stay silent.

inline Tensor tested(Tensor x, bool wanted) {
  Tensor sum, extra, bias;
  if (wanted)
    extra = x * 2;
  for (int i = 0; i < 3; ++i)
    sum = sum.defined() ? sum + x : x;
  if (wanted)
    sum = sum + extra;
  return torch::linear(sum, x, bias);
}
inline void laterIterations(int count) {
  Tensor point = torch::ones({2}, torch::requires_grad());
  for (int i = 0; i < count; ++i) {
    if (i > 0)
      point.grad().zero_();
    point.sum().backward();
  }
}
inline float keptOrAsked(Tensor x, Tensor y) {
  nn::Linear model(4, 1);
  torch::mse_loss(model(x), y).backward();
  model->zero_grad(/*set_to_none=*/false);
  float sum = model->bias.grad().item<float>();
  model->zero_grad();
  for (const Tensor &each : model->parameters())
    if (each.grad().defined())
      sum += each.grad().norm().item<float>();
  return sum;
}

inline Tensor unpacked(nn::LSTM reader, Tensor x) {
  Tensor output, hidden, cell;
  std::forward_as_tuple(output, std::tie(hidden, cell)) = reader(x);
  return output + hidden + cell;
}

class WithPlaceholder : public nn::Module {
public:
  WithPlaceholder() {}
  explicit WithPlaceholder(int width) : gain(register_parameter("gain", torch::ones({width}))) {}
  Tensor forward(Tensor x) { return x * gain; }

private:
  Tensor gain;
};
} // namespace undefined
