// RUN: exits 1 nntidy check --checks=torch-advice-unused-submodule %s -- | %diagnostics

#include <torch/torch.h>

namespace unused_submodule {
using namespace torch;
namespace F = nn::functional;

struct Net : nn::Module {
  nn::Linear used = register_module("used", nn::Linear(2, 2));
  // CHECK: :[[@LINE+2]]:14: warning: member 'spare' of 'Net' is registered and no method uses it; its parameters will get no gradient [torch-advice-unused-submodule]
  // CHECK: :[[@LINE+1]]:22: note: it is registered here
  nn::Linear spare = register_module("spare", nn::Linear(2, 2));
  nn::Dropout stateless = register_module("stateless", nn::Dropout());
  Net() { nn::init::zeros_(spare->bias); }
  Tensor forward(Tensor x) { return used(x); }
};

// The rest must stay silent.

struct Aliased : nn::Module {
  nn::Linear first{2, 2};
  nn::Sequential body = register_module("body", nn::Sequential(first));
  nn::ModuleList list = register_module("list", nn::ModuleList());
  std::vector<nn::Linear> layers{nn::Linear(2, 2)};
  Aliased() { list->push_back(layers[0]); }
  Tensor forward(Tensor x) { return layers[0](body->forward(x)); }
};
struct OnlyWeights : nn::Module {
  Tensor weight = register_parameter("weight", torch::ones({2}));
  Tensor forward(Tensor) { throw std::logic_error("a kernel reads the weights"); }
};
struct Elsewhere : nn::Module {
  nn::Linear head = register_module("head", nn::Linear(2, 2));
  Tensor forward(Tensor x);
};

} // namespace unused_submodule
