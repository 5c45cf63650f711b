// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace step_before_backward {
using torch::optim::Optimizer;

inline void swapped(Optimizer &optimizer, torch::Tensor loss) {
  for (int i = 0; i < 9; ++i) {
    optimizer.zero_grad();
    // CHECK: :[[@LINE+2]]:15: warning: 'optimizer' steps with no backward() since its gradients were cleared; the model will not learn [torch-loop-step-before-backward]
    // CHECK: :[[@LINE-2]]:15: note: they are cleared here
    optimizer.step();
    loss.backward();
  }
}

inline void own_loss_forgotten(Optimizer &critic, Optimizer &actor,
                               torch::Tensor value, torch::Tensor policy) {
  critic.zero_grad();
  value.backward();
  critic.step();
  actor.zero_grad();
  // CHECK: :[[@LINE+2]]:9: warning: 'actor' steps with no backward() since its gradients were cleared; the model will not learn [torch-loop-step-before-backward]
  // CHECK: :[[@LINE-2]]:9: note: they are cleared here
  actor.step();
}

// The rest must stay silent.

inline void callers_gradients(Optimizer &optimizer) {
  optimizer.step();
  optimizer.zero_grad();
}

void differentiate(torch::Tensor loss);
inline void unseen_backward(Optimizer &optimizer, torch::Tensor loss) {
  optimizer.zero_grad();
  differentiate(loss);
  optimizer.step();
}

inline void set_by_hand(Optimizer &optimizer, torch::Tensor w) {
  optimizer.zero_grad();
  w.mutable_grad() = torch::ones_like(w);
  optimizer.step();
}

} // namespace step_before_backward
