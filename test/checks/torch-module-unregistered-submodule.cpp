// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/script.h>
#include <torch/torch.h>

namespace unregistered_submodule {
namespace nn = torch::nn;

struct Forgetful : nn::Module {
  // CHECK: :[[@LINE+3]]:14: warning: module member 'head' of 'Forgetful' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+11]]:22: note: it gets its value here
  // CHECK: :[[@LINE+10]]:41: note: unsafe fix: register 'head'
  nn::Linear head{nullptr};
  // CHECK: :[[@LINE+3]]:15: warning: module member 'drop' of 'Forgetful' is never registered; eval() will not reach it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+2]]:19: note: it gets its value here
  // CHECK: :[[@LINE+6]]:17: note: unsafe fix: register 'drop'
  nn::Dropout drop{0.5};
  // CHECK: :[[@LINE+3]]:19: warning: module member 'norm' of 'Forgetful' is never registered; the optimizer will not train it, eval() will not reach it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+2]]:23: note: it gets its value here
  // CHECK: :[[@LINE+2]]:17: note: unsafe fix: register 'norm'
  nn::BatchNorm1d norm{4};
  Forgetful() { head = nn::Linear(4, 2); }
};

struct OneBranch : nn::Module {
  // CHECK: :[[@LINE+2]]:14: warning: module member 'fc' of 'OneBranch' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+7]]:8: note: it gets its value here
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
  // CHECK: :[[@LINE+2]]:14: warning: module member 'value' of 'SharedOrNot' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+2]]:44: note: it gets its value here
  nn::Linear value;
  explicit SharedOrNot(bool share) : value(share ? policy : nn::Linear(4, 4)) {}
};

// Code that gets only a module and a tensor has nowhere to register the module.
torch::Tensor run(nn::Sequential body, torch::Tensor x);
struct RunElsewhere : nn::Module {
  // CHECK: :[[@LINE+3]]:18: warning: module member 'body' of 'RunElsewhere' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+2]]:22: note: it gets its value here
  // CHECK: :[[@LINE+3]]:1: note: unsafe fix: register 'body'
  nn::Sequential body{nn::Linear(4, 4)};
  torch::Tensor forward(torch::Tensor x) { return run(body, x); }
};

// Only make_shared calls this constructor, and only an instance shows the type.
template <typename Layer>
struct Generic : nn::Module {
  // CHECK: :[[@LINE+3]]:9: warning: module member 'layer' of 'Generic' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+3]]:39: note: it gets its value here
  // CHECK: :[[@LINE+2]]:61: note: unsafe fix: register 'layer'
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
  // CHECK: :[[@LINE+3]]:36: warning: module member 'filled' of 'HoldsUnseenBlocks' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+2]]:45: note: it gets its value here
  // CHECK: :[[@LINE+6]]:1: note: unsafe fix: register 'filled'
  std::shared_ptr<FilledElsewhere> filled = std::make_shared<FilledElsewhere>();
  // CHECK: :[[@LINE+3]]:32: warning: module member 'part' of 'HoldsUnseenBlocks' is never registered; the optimizer will not train it, to() will not move it and checkpoints will not hold it [torch-module-unregistered-submodule]
  // CHECK: :[[@LINE+2]]:39: note: it gets its value here
  // CHECK: :[[@LINE+2]]:1: note: unsafe fix: register 'part'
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

struct Wrapper : nn::Module {
  Wrapper() : backbone(torch::jit::load("backbone.pt")) {}
  torch::Tensor forward(torch::Tensor x) { return backbone.forward({x}).toTensor(); }
  // CHECK: :[[@LINE+1]]:22: warning: member 'backbone' of 'Wrapper' is a TorchScript module, which no registry holds; to() will not move it, and eval() and the optimizer will not reach it [torch-module-unregistered-submodule]
  torch::jit::Module backbone;
};
struct MovesItsOwn : nn::Module {
  explicit MovesItsOwn(torch::Device device)
      : placed(torch::jit::load("a.pt", device)), moved(torch::jit::load("b.pt")) {
    moved.to(device);
  }
  torch::Tensor forward(torch::Tensor x) { return moved.forward({placed.forward({x})}).toTensor(); }
  torch::jit::Module placed, moved;
};
} // namespace unregistered_submodule
