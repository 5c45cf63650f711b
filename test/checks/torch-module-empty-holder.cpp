// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace empty_holder {
using namespace torch;
namespace F = nn::functional;

struct Registered : nn::Module {
  // CHECK: :[[@LINE+2]]:14: warning: holder 'late' is registered while it is empty; the program will throw [torch-module-empty-holder]
  // CHECK: :[[@LINE+3]]:5: note: nothing has given it a module by here
  nn::Linear late{nullptr};
  Registered() {
    register_module("late", late);
    late = nn::Linear(2, 2);
  }
};
struct Called : nn::Module {
  // CHECK: :[[@LINE+2]]:14: warning: holder 'head' is used while it is empty; the program will crash or throw [torch-module-empty-holder]
  // CHECK: :[[@LINE+3]]:37: note: nothing has given it a module by here
  nn::Linear head{nullptr};
  Called() { register_module("head", nn::Linear(2, 2)); }
  Tensor forward(Tensor x) { return head->forward(x); }
};
struct Initialized : nn::Module {
  // CHECK: :[[@LINE+2]]:14: warning: holder 'head' is used while it is empty; the program will crash or throw [torch-module-empty-holder]
  // CHECK: :[[@LINE+3]]:22: note: nothing has given it a module by here
  nn::Linear head{nullptr};
  Initialized() {
    nn::init::zeros_(head->bias);
    head = register_module("head", nn::Linear(2, 2));
  }
};

// The rest must stay silent.

struct Optional : nn::Module {
  nn::Linear sometimes{nullptr}, tested{nullptr}, unused{nullptr}, lazy{nullptr};
  explicit Optional(bool wide) {
    if (wide)
      sometimes = nn::Linear(2, 2);
    if (wide)
      register_module("sometimes", sometimes);
    if (!tested.is_empty())
      register_module("tested", tested);
  }
  void build() { lazy = register_module("lazy", nn::Linear(2, 2)); }
  Tensor forward(Tensor x) { return tested ? tested(x) : lazy(sometimes(x)); }
};
struct ThroughPointers : nn::Module {
  nn::Linear query{nullptr}, key{nullptr};
  ThroughPointers() {
    for (auto *layer : {&query, &key})
      *layer = nn::Linear(2, 2);
    register_module("query", query);
    register_module("key", key);
  }
};
void fill(nn::Linear &);
struct FilledElsewhere : nn::Module {
  nn::Linear given{nullptr}, built{nullptr};
  FilledElsewhere() {
    fill(given);
    register_module("given", given);
  }
  void build();
  Tensor forward(Tensor x) { return built(x); }
};

struct Pushed : nn::Module {
  // CHECK: :[[@LINE+2]]:14: warning: holder 'stem' is registered while it is empty; the program will throw [torch-module-empty-holder]
  // CHECK: :[[@LINE+3]]:22: note: nothing has given it a module by here
  nn::Linear stem{nullptr};
  nn::Sequential stages = register_module("stages", nn::Sequential());
  Pushed() { stages->push_back(stem); }
};
} // namespace empty_holder
