// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace cloneable_reset {
using namespace torch;
namespace F = nn::functional;

struct Outside : nn::Cloneable<Outside> {
  // CHECK: :[[@LINE+2]]:14: warning: 'Outside' registers 'head' outside reset(); clone() will throw [torch-module-cloneable-reset]
  // CHECK: :[[@LINE+2]]:22: note: it is registered here
  nn::Linear head{nullptr};
  Outside() { head = register_module("head", nn::Linear(2, 2)); }
  void reset() override {}
};
struct NeverCalled : nn::Cloneable<NeverCalled> {
  nn::Linear head{nullptr};
  // CHECK: :[[@LINE+1]]:3: warning: the constructor of 'NeverCalled' never calls reset(); the module will have no parameters [torch-module-cloneable-reset]
  NeverCalled() {}
  void reset() override { head = register_module("head", nn::Linear(2, 2)); }
};
struct Shared : nn::Cloneable<Shared> {
  // CHECK: :[[@LINE+2]]:10: warning: reset() of 'Shared' registers 'gain' and does not build it anew; a clone will share it with the original [torch-module-cloneable-reset]
  // CHECK: :[[@LINE+7]]:5: note: it is registered here
  Tensor gain = torch::ones(2);
  // CHECK: :[[@LINE+2]]:27: warning: reset() of 'Shared' adds to 'layers' and does not empty it first; a clone will run the original's layers too [torch-module-cloneable-reset]
  // CHECK: :[[@LINE+5]]:12: note: it grows here
  std::vector<nn::Linear> layers;
  Shared() { reset(); }
  void reset() override {
    register_parameter("gain", gain);
    layers.push_back(register_module("layer", nn::Linear(2, 2)));
  }
};

// The rest must stay silent.

struct Rebuilt : nn::Cloneable<Rebuilt> {
  std::vector<nn::Linear> layers;
  nn::ReLU relu;
  Tensor bias;
  explicit Rebuilt(bool with_bias) : with_bias(with_bias) { reset(); }
  void reset() override {
    layers.clear();
    add();
    register_module("relu", relu);
    bias = with_bias ? register_parameter("bias", torch::ones(2)) : register_parameter("bias", Tensor(), false);
  }
  void add() { layers.push_back(register_module("layer", nn::Linear(2, 2))); }
  bool with_bias;
};
struct Repeats : nn::Cloneable<Repeats> {
  nn::Linear head{nullptr};
  Repeats() { head = register_module("head", nn::Linear(2, 2)); }
  void reset() override { head = register_module("head", nn::Linear(2, 2)); }
};
struct Extends : nn::LinearImpl {
  Tensor gain = register_parameter("gain", torch::ones(2));
  Extends() : nn::LinearImpl(2, 2) {}
};

} // namespace cloneable_reset
