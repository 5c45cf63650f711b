// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace empty_holder {
using namespace torch;
namespace F = nn::functional;

struct Registered : nn::Module {
  nn::Linear late{
      nullptr}; // CHECK: :[[@LINE]]:{{.*}} [torch-module-empty-holder]
  Registered() {
    register_module("late", late);
    late = nn::Linear(2, 2);
  }
};
struct Called : nn::Module {
  nn::Linear head{
      nullptr}; // CHECK: :[[@LINE]]:{{.*}} [torch-module-empty-holder]
  Called() { register_module("head", nn::Linear(2, 2)); }
  Tensor forward(Tensor x) { return head->forward(x); }
};
struct Initialized : nn::Module {
  nn::Linear head{
      nullptr}; // CHECK: :[[@LINE]]:{{.*}} [torch-module-empty-holder]
  Initialized() {
    nn::init::zeros_(head->bias);
    head = register_module("head", nn::Linear(2, 2));
  }
};

// The rest must stay silent.

struct Optional : nn::Module {
  nn::Linear sometimes{nullptr}, tested{nullptr}, unused{nullptr},
      lazy{nullptr};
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

} // namespace empty_holder
