// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace dead_guard {
using namespace torch;
namespace F = nn::functional;

inline void dead(nn::Linear model, Tensor x, bool testing) {
  model->eval();
  InferenceMode{};        // CHECK: :[[@LINE]]:{{.*}} [torch-mode-dead-guard]
  NoGradGuard function(); // CHECK: :[[@LINE]]:{{.*}} [torch-mode-dead-guard]
  if (testing) {
    NoGradGuard alone; // CHECK: :[[@LINE]]:{{.*}} [torch-mode-dead-guard]
    std::cout << "testing";
  }
  if (testing)
    AutoGradMode branch(
        false); // CHECK: :[[@LINE]]:{{.*}} [torch-mode-dead-guard]
  std::cout << model(x);
}

// The rest must stay silent.

void evaluate();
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
}

} // namespace dead_guard
