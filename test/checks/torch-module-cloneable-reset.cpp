// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace cloneable_reset {
using namespace torch;
namespace F = nn::functional;

struct Outside : nn::Cloneable<Outside> {
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-module-cloneable-reset]
  nn::Linear head{nullptr};
  Outside() { head = register_module("head", nn::Linear(2, 2)); }
  void reset() override {}
};
struct NeverCalled : nn::Cloneable<NeverCalled> {
  nn::Linear head{nullptr};
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-module-cloneable-reset]
  NeverCalled() {}
  void reset() override { head = register_module("head", nn::Linear(2, 2)); }
};
struct Shared : nn::Cloneable<Shared> {
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-module-cloneable-reset]
  Tensor gain = torch::ones(2);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-module-cloneable-reset]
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
