// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace invalid_name {
using namespace torch;
namespace F = nn::functional;

struct Names : nn::Module {
  Names() {
    // CHECK: :[[@LINE+1]]:21: warning: the name 'a.b' has a dot; registering will throw [torch-module-invalid-name]
    register_module("a.b", nn::ReLU());
    // CHECK: :[[@LINE+1]]:21: warning: the name '' is empty; registering will throw [torch-module-invalid-name]
    register_buffer("", torch::ones(1));
    // CHECK: :[[@LINE+1]]:24: warning: the name 'class' is a keyword of TorchScript; torch::load will not read the checkpoint [torch-module-invalid-name]
    register_parameter("class", torch::ones(1));
    register_parameter("twice", torch::ones(1));
    // CHECK: :[[@LINE+2]]:21: warning: the name 'twice' is already registered; registering or loading will throw [torch-module-invalid-name]
    // CHECK: :[[@LINE-2]]:5: note: it is taken here
    register_buffer("twice", torch::ones(1));
    for (int i = 0; i < 2; ++i)
      // CHECK: :[[@LINE+2]]:23: warning: the name 'layer' is the same in every pass of a loop; registering will throw [torch-module-invalid-name]
      // CHECK: :[[@LINE-2]]:5: note: the second pass of this loop finds it taken
      register_module("layer", nn::ReLU());
  }
};
struct ThroughHelper : nn::Module {
  // CHECK: :[[@LINE+2]]:55: warning: the name 'same' is already registered; registering or loading will throw [torch-module-invalid-name]
  // CHECK: :[[@LINE+1]]:39: note: it is taken here
  void add(const std::string &name) { register_module(name, nn::ReLU()); }
  ThroughHelper() {
    add("same");
    add("same");
    // CHECK: :[[@LINE+1]]:21: warning: the name 'layers.*' has a dot; registering will throw [torch-module-invalid-name]
    register_module("layers." + std::to_string(0), nn::ReLU());
  }
};
struct Base : nn::Module {
  Base() { register_module("body", nn::ReLU()); }
};
struct Derived : Base {
  explicit Derived(bool wide) {
    // CHECK: :[[@LINE+2]]:21: warning: the name 'body' is already registered; registering or loading will throw [torch-module-invalid-name]
    // CHECK: :[[@LINE-5]]:12: note: it is taken here
    register_module("body", nn::Tanh());
    if (wide)
      register_module("head", nn::ReLU());
    // CHECK: :[[@LINE+2]]:21: warning: the name 'head' is already registered; registering or loading will throw [torch-module-invalid-name]
    // CHECK: :[[@LINE-2]]:7: note: it is taken here
    register_module("head", nn::Tanh());
  }
};

// The rest must stay silent.

struct Exclusive : nn::Module {
  explicit Exclusive(int kind) {
    if (kind == 0)
      register_module("a", nn::ReLU());
    if (kind != 0)
      register_module("a", nn::Tanh());
    switch (kind) {
    case 0:
      register_module("b", nn::ReLU());
      break;
    default:
      register_module("b", nn::Tanh());
    }
    if (kind > 4) {
      register_module("c", nn::ReLU());
      return;
    }
    register_module("c", nn::Tanh());
  }
};
struct Loops : nn::Module {
  Loops() {
    for (int i = 0; i < 3; ++i) {
      auto group = register_module(std::to_string(i), std::make_shared<nn::Module>());
      group->register_module("inner", nn::ReLU());
      if (i == 0)
        register_module("first", nn::ReLU());
    }
    for (auto &child : children())
      child->register_buffer("count", torch::zeros(1));
    for (;;) {
      register_module("once", nn::ReLU());
      break;
    }
    do {
      register_module("macro", nn::ReLU());
    } while (false);
    unregister_module("once");
    register_module("once", nn::Tanh());
  }
};

struct Copied : nn::Cloneable<Copied> {
  nn::Linear head{nullptr};
  Copied() { reset(); }
  // CHECK: :[[@LINE+2]]:33: warning: this constructor copies the registry, and then registers 'head' again; a copy or a clone() will throw [torch-module-invalid-name]
  // CHECK: :[[@LINE+2]]:34: note: it is registered here
  Copied(const Copied &other) : Cloneable(other) { reset(); }
  void reset() override { head = register_module("head", nn::Linear(2, 2)); }
};
struct StartsEmpty : nn::Module {
  nn::Linear head{nullptr};
  StartsEmpty() { build(); }
  StartsEmpty(const StartsEmpty &) { build(); }
  void build() { head = register_module("head", nn::Linear(2, 2)); }
};
struct BuildsOnce : nn::Module {
  nn::Linear head{nullptr};
  bool built = false;
  BuildsOnce() { build(); }
  BuildsOnce(const BuildsOnce &other) : Module(other), head(other.head), built(other.built) { build(); }
  void build() {
    if (built)
      return;
    head = register_module("head", nn::Linear(2, 2));
    built = true;
  }
};
struct FreesName : nn::Module {
  nn::Linear head = register_module("head", nn::Linear(2, 2));
  FreesName() = default;
  FreesName(const FreesName &other) : Module(other), head(nullptr) {
    unregister_module("head");
    head = register_module("head", nn::Linear(2, 2));
  }
};
struct CallsOnce : nn::Module {
  nn::Linear head{nullptr};
  std::once_flag built;
  CallsOnce() {
    build();
    build();
  }
  void build() {
    std::call_once(built, [&] { head = register_module("head", nn::Linear(2, 2)); });
  }
};
} // namespace invalid_name
