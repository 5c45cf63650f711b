// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace unregistered_tensor {

struct Trainable : torch::nn::Module {
  // CHECK: :[[@LINE+3]]:17: warning: tensor member 'gain' of 'Trainable' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-tensor]
  // CHECK: :[[@LINE+3]]:22: note: it gets its value here
  // CHECK: :[[@LINE+2]]:65: note: unsafe fix: register 'gain'
  torch::Tensor gain;
  Trainable() { gain = torch::ones({8}, torch::requires_grad()); }
};

struct Constant : torch::nn::Module {
  // CHECK: :[[@LINE+3]]:17: warning: tensor member 'mask' of 'Constant' is never registered; to() will not move it and checkpoints will not hold it [torch-module-unregistered-tensor]
  // CHECK: :[[@LINE+2]]:24: note: it gets its value here
  // CHECK: :[[@LINE+2]]:13: note: unsafe fix: register 'mask'
  torch::Tensor mask = torch::ones({4, 4}).tril();
  Constant() = default;
  explicit Constant(int) {}
  torch::Tensor forward(torch::Tensor x) { return x * mask; }
};

struct CopyRegistered : torch::nn::Module {
  // CHECK: :[[@LINE+4]]:17: warning: tensor member 'w' of 'CopyRegistered' is never registered; to() will not move it and checkpoints will not hold it [torch-module-unregistered-tensor]
  // CHECK: :[[@LINE+3]]:21: note: it gets its value here
  // CHECK: :[[@LINE+3]]:22: note: what this registers is not the tensor that the member ends up with
  // CHECK: :[[@LINE+2]]:46: note: unsafe fix: register 'w'
  torch::Tensor w = torch::zeros({4});
  CopyRegistered() { register_parameter("w", w.clone()); }
};

struct RunningMean : torch::nn::Module {
  // CHECK: :[[@LINE+2]]:17: warning: tensor member 'mean' of 'RunningMean' is never registered; to() will not move it and checkpoints will not hold it [torch-module-unregistered-tensor]
  // CHECK: :[[@LINE+1]]:24: note: it gets its value here
  torch::Tensor mean = torch::zeros({4});
  void update(torch::Tensor x) { mean = 0.9 * mean + 0.1 * x; }
};

// The rest must stay silent.

struct Scratch : torch::nn::Module {
  torch::Tensor attention = torch::empty({0}), input;
  torch::Tensor forward(torch::Tensor x) {
    input = x.requires_grad_(true);
    attention = x.softmax(0);
    return attention;
  }
};

struct ByHand : torch::nn::Module {
  torch::Tensor placed, moved = torch::arange(4), scalars = torch::ones({2});
  explicit ByHand(torch::Device device)
      : placed(torch::ones({4}, torch::TensorOptions().device(device))) {}
  torch::Tensor forward(torch::Tensor x) {
    return x * placed + moved.to(x.device()) * scalars[0].item<float>();
  }
};

struct MovedByOwnTo : torch::nn::Module {
  torch::Tensor hidden = torch::zeros({4});
  void to(torch::Device device, bool non_blocking) override {
    Module::to(device, non_blocking);
    hidden = hidden.to(device);
  }
  torch::Tensor forward(torch::Tensor x) { return hidden = hidden + x; }
};

struct FixedOnPurpose : torch::nn::Module {
  torch::Tensor projection = torch::randn({4, 4}, torch::requires_grad(false));
  torch::Tensor forward(torch::Tensor x) { return x.mm(projection); }
};

struct AbsentBias : torch::nn::Cloneable<AbsentBias> {
  torch::Tensor bias, unused;
  bool has_bias;
  explicit AbsentBias(bool has_bias) : has_bias(has_bias) { reset(); }
  void reset() override {
    if (has_bias)
      bias = register_parameter("bias", torch::zeros({4}));
    else
      bias = register_parameter("bias", {}, false);
  }
};

struct View : torch::nn::Module {
  torch::Tensor w = register_parameter("w", torch::ones({4, 4}));
  torch::Tensor first_row = w[0];
};

} // namespace unregistered_tensor
