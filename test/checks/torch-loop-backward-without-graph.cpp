// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace backward_without_graph {
using namespace torch;
namespace F = nn::functional;

inline void detached(nn::Linear model, Tensor x, Tensor y) {
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-loop-backward-without-graph]
  (2 * mse_loss(model(x).detach(), y)).backward();
}
inline Tensor score(nn::Linear model, Tensor x) {
  InferenceMode inference;
  return model(x).sum();
}
inline void from_helper(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-loop-backward-without-graph]
  score(model, x).backward();
}

// The rest must stay silent.

inline void has_a_graph(nn::Linear a, nn::Linear b, Tensor x, Tensor w, bool learn) {
  b(a(x).detach()).sum().backward();
  (a(x).detach() * w).sum().backward();
  auto leaf = a(x).detach().requires_grad_();
  leaf.square().sum().backward();
  auto loss = a(x).sum();
  {
    AutoGradMode mode(learn);
    a(x).sum().backward();
  }
  NoGradGuard no_grad;
  loss.backward();
  AutoGradMode again(true);
  a(x).sum().backward();
}

} // namespace backward_without_graph
