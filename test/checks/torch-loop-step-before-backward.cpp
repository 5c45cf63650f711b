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

inline void new_model(torch::Tensor x) {
  torch::nn::Linear model(2, 2);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  // CHECK: :[[@LINE+2]]:13: warning: 'optimizer' steps before the first backward(); the model will not learn [torch-loop-step-before-backward]
  // CHECK: :[[@LINE+2]]:18: note: nothing applies these gradients
  optimizer.step();
  model(x).sum().backward();
}

// The rest must stay silent.

inline void sets_the_optimizer_up(torch::Tensor x) {
  torch::nn::Linear model(2, 2);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  optimizer.step();
  optimizer.zero_grad();
  model(x).sum().backward();
  optimizer.step();
}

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
