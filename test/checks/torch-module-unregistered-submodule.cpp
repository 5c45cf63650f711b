// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace unregistered_submodule {
namespace nn = torch::nn;

struct Forgetful : nn::Module {
  // CHECK: :[[@LINE+1]]:14: warning: module member 'head' of 'Forgetful' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  nn::Linear head{nullptr};
  // CHECK: :[[@LINE+5]]:22: note: it gets its value here
  // CHECK: :[[@LINE+1]]:15: warning: module member 'drop' of 'Forgetful' is never registered; eval() will not reach it [
  nn::Dropout drop{0.5};
  // CHECK: :[[@LINE+1]]:19: warning: {{.*}} 'norm' {{.*}} not train it, eval() will not reach it, to() will
  nn::BatchNorm1d norm{4};
  Forgetful() { head = nn::Linear(4, 2); }
};

struct OneBranch : nn::Module {
  // CHECK: :[[@LINE+1]]:14: warning: module member 'fc'
  nn::Linear fc{nullptr};
  explicit OneBranch(bool wide) {
    if (wide) {
      fc = register_module("fc", nn::Linear(4, 64));
      return;
    }
    fc = nn::Linear(4, 8);
  }
};

struct SharedOrNot : nn::Module {
  nn::Linear policy = register_module("policy", nn::Linear(4, 4));
  // CHECK: :[[@LINE+1]]:14: warning: module member 'value'
  nn::Linear value;
  explicit SharedOrNot(bool share) : value(share ? policy : nn::Linear(4, 4)) {}
};

// Code that gets only a module and a tensor has nowhere to register the module.
torch::Tensor run(nn::Sequential body, torch::Tensor x);
struct RunElsewhere : nn::Module {
  // CHECK: :[[@LINE+1]]:18: warning: module member 'body'
  nn::Sequential body{nn::Linear(4, 4)};
  torch::Tensor forward(torch::Tensor x) { return run(body, x); }
};

// Only make_shared calls this constructor, and only an instance shows the type.
template <typename Layer>
struct Generic : nn::Module {
  // CHECK: :[[@LINE+1]]:9: warning: module member 'layer' of 'Generic'
  Layer layer{nullptr};
  explicit Generic(int width) { layer = Layer(width, width); }
};
inline void build() {
  std::make_shared<Generic<nn::Linear>>(4);
  std::make_shared<Generic<nn::Embedding>>(4);
}

nn::Sequential blockFromElsewhere();

struct FromFactory : nn::Module {
  nn::Sequential block = register_module("block", blockFromElsewhere());
};

struct FilledElsewhere : nn::Module {
  nn::Sequential block{nullptr};
  FilledElsewhere();
};

struct HoldsUnseenBlocks : nn::Module {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: module member 'filled'
  std::shared_ptr<FilledElsewhere> filled = std::make_shared<FilledElsewhere>();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: module member 'part'
  std::shared_ptr<FromFactory> part = std::make_shared<FromFactory>();
};

// The rest must stay silent.

struct Stateless : nn::Module {
  nn::Upsample up;
  nn::MaxPool2d pool{2};
  nn::CrossEntropyLoss criterion;
  nn::InstanceNorm2d norm{4};
  nn::Sequential activations{nn::ReLU(), nn::Flatten()};
};

struct Optional : nn::Module {
  nn::Dropout drop;
  nn::Sequential shortcut;
  Optional(double rate, nn::Sequential given) : shortcut(given) {
    if (rate > 0)
      drop = register_module("drop", nn::Dropout(rate));
    if (!given->is_empty())
      register_module("shortcut", given);
  }
};

struct ChildrenRegistered : nn::Module {
  nn::Sequential body;
  ChildrenRegistered() {
    body->push_back(register_module("fc", nn::Linear(4, 4)));
    body->push_back(nn::ReLU());
  }
};

struct ThroughPointer : nn::Module {
  nn::Linear *fc = new nn::Linear(4, 4);
  ThroughPointer() { register_module("fc", *fc); }
};

struct Factory : nn::Module {
  nn::Sequential layers{nn::Linear(4, 4)};
  nn::Sequential product() { return layers; }
};

struct BuiltElsewhere : nn::Module {
  nn::Linear fc{4, 4};
  BuiltElsewhere();
};

struct ResetElsewhere : nn::Cloneable<ResetElsewhere> {
  nn::Linear fc{4, 4};
  void reset() override;
};

struct Module {
  nn::Linear fc{4, 4};
};

} // namespace unregistered_submodule
