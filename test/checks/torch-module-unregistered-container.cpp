// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace unregistered_container {
namespace nn = torch::nn;

struct Stack : nn::Module {
  // CHECK: :[[@LINE+3]]:27: warning: member 'layers' of 'Stack' holds modules that are never registered; the optimizer will not train them, to() will not move them and checkpoints will not hold them [torch-module-unregistered-container]
  // CHECK: :[[@LINE+5]]:14: note: it is filled here
  // CHECK: :[[@LINE+4]]:33: note: unsafe fix: register 'layers'
  std::vector<nn::Linear> layers;
  explicit Stack(int depth) {
    for (int i = 0; i < depth; ++i)
      layers.emplace_back(8, 8);
  }
};

struct Masks : nn::Module {
  // CHECK: :[[@LINE+3]]:32: warning: member 'masks' of 'Masks' holds tensors that are never registered; to() will not move them and checkpoints will not hold them [torch-module-unregistered-container]
  // CHECK: :[[@LINE+3]]:22: note: it is filled here
  // CHECK: :[[@LINE+2]]:44: note: unsafe fix: register 'masks'
  std::map<int, torch::Tensor> masks;
  Masks() { masks[4] = torch::ones({4, 4}); }
  torch::Tensor forward(torch::Tensor x) { return x * masks.at(4); }
};

// The rest must stay silent.

struct EitherOrder : nn::Module {
  std::vector<nn::Linear> layers;
  EitherOrder() {
    nn::Linear first(8, 8), second(8, 8);
    layers.push_back(first);
    register_module("first", first);
    register_module("second", second);
    layers.push_back(second);
  }
};

struct Placeholders : nn::Module {
  std::vector<torch::Tensor> gains;
  Placeholders() : gains(3, torch::empty({0})) {
    for (int i = 0; i < 3; ++i)
      gains[i] = register_parameter(std::to_string(i), torch::ones({8}));
  }
};

struct Batch {
  torch::Tensor data = torch::zeros({8});
};
struct HoldsData : nn::Module {
  Batch last;
  std::vector<nn::ReLU> activations{nn::ReLU(), nn::ReLU()};
};

} // namespace unregistered_container
