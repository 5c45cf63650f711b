// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace dead_guard {
using namespace torch;
namespace F = nn::functional;

inline void dead(nn::Linear model, Tensor x, bool testing) {
  model->eval();
  // CHECK: :[[@LINE+2]]:3: warning: this guard has no name, so it ends at once; gradients will be recorded as if it were not there [torch-mode-dead-guard]
  // CHECK: :[[@LINE+1]]:16: note: unsafe fix: make it a variable
  InferenceMode{};
  // CHECK: :[[@LINE+2]]:15: warning: this declares a function, and no guard; gradients will be recorded as if it were not there [torch-mode-dead-guard]
  // CHECK: :[[@LINE+1]]:23: note: unsafe fix: make it a variable
  NoGradGuard function();
  if (testing) {
    // CHECK: :[[@LINE+1]]:17: warning: this guard's block ends before any work on tensors; gradients will be recorded as if it were not there [torch-mode-dead-guard]
    NoGradGuard alone;
    std::cout << "testing";
  }
  if (testing)
    // CHECK: :[[@LINE+1]]:18: warning: this guard's block ends before any work on tensors; gradients will be recorded as if it were not there [torch-mode-dead-guard]
    AutoGradMode branch(false);
  std::cout << model(x);
}

// The rest must stay silent.

void evaluate();
struct Loader {
  Loader();
};
inline void alive(nn::Linear model, std::function<void()> work) {
  {
    NoGradGuard no_grad;
    evaluate();
  }
  {
    NoGradGuard no_grad;
    work();
  }
  {
    NoGradGuard no_grad;
    model->reset_parameters();
  }
  {
    AutoGradMode on(true);
  }
  {
    InferenceMode inference;
    std::make_unique<Loader>();
  }
}

} // namespace dead_guard
