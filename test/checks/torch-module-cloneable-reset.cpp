// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/module.h>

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

struct Grid : nn::Cloneable<Grid> {
  // CHECK: :[[@LINE+2]]:22: warning: reset() of 'Grid' adds to 'steps' and does not empty it first; a clone will have each value twice [torch-module-cloneable-reset]
  // CHECK: :[[@LINE+4]]:11: note: it grows here
  std::vector<float> steps, lookup, filledOnce;
  Grid() { reset(); }
  void reset() override {
    steps.push_back(0.5F);
    lookup.push_back(0.5F);
    if (filledOnce.empty())
      filledOnce.push_back(0.5F);
  }
  Tensor forward(Tensor x) { return x * torch::tensor(steps) * lookup[0] * torch::tensor(filledOnce); }
};
struct SharedHelper : nn::Cloneable<SharedHelper> {
  // CHECK: :[[@LINE+2]]:22: warning: reset() of 'SharedHelper' adds to 'steps' and does not empty it first; a clone will have each value twice [torch-module-cloneable-reset]
  // CHECK: :[[@LINE+3]]:24: note: it grows here
  std::vector<float> steps;
  SharedHelper() { build(); }
  void build() { steps.push_back(0.5F); }
  void reset() override { build(); }
  Tensor forward(Tensor x) { return x * torch::tensor(steps); }
};
struct PlainImpl : nn::Module {
  nn::Linear mix = register_module("mix", nn::Linear(2, 2));
};
TORCH_MODULE(Plain);
struct StatelessImpl : nn::Module {};
TORCH_MODULE(Stateless);
struct Parent : nn::Cloneable<Parent> {
  // CHECK: :[[@LINE+2]]:9: warning: 'Parent' is Cloneable, and the class of 'plain' is not; a clone will get new weights there [torch-module-cloneable-reset]
  // CHECK: :[[@LINE+5]]:13: note: it is registered here
  Plain plain{nullptr};
  Stateless stateless{nullptr};
  Parent() { reset(); }
  void reset() override {
    plain = register_module("plain", Plain());
    stateless = register_module("stateless", Stateless());
  }
};

struct Generated : nntidy::Cloneable<Generated> {
  NNTIDY_MODULE(Generated) { registry.module("fc", fc); }
  nn::Linear fc{2, 2};
  Generated() { register_members(); }
};
struct HoldsGenerated : nn::Cloneable<HoldsGenerated> {
  std::shared_ptr<Generated> part;
  HoldsGenerated() { reset(); }
  void reset() override {
    part = register_module("part", std::make_shared<Generated>());
  }
};
} // namespace cloneable_reset
