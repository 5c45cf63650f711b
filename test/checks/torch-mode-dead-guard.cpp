// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace dead_guard {
using namespace torch;
namespace F = nn::functional;

inline void dead(nn::Linear model, Tensor x, bool testing) {
  model->eval();
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-mode-dead-guard]
  InferenceMode{};
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-mode-dead-guard]
  NoGradGuard function();
  if (testing) {
    // CHECK: :[[@LINE+1]]:{{.*}} [torch-mode-dead-guard]
    NoGradGuard alone;
    std::cout << "testing";
  }
  if (testing)
    // CHECK: :[[@LINE+1]]:{{.*}} [torch-mode-dead-guard]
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
