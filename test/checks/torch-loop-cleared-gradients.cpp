// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace cleared_gradients {
using torch::optim::Optimizer;

inline void cleared(Optimizer &optimizer, torch::Tensor loss) {
  loss.backward();
  // CHECK: :[[@LINE+4]]:13: warning: the gradients of 'optimizer' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
  // CHECK: :[[@LINE-2]]:8: note: they are computed here
  // CHECK: :[[@LINE+3]]:13: note: this step finds none
  // CHECK: :[[@LINE-4]]:3: note: unsafe fix: clear the gradients before backward()
  optimizer.zero_grad();
  optimizer.step();
}

inline void by_module(torch::nn::Linear model, torch::Tensor x) {
  torch::optim::Adam optimizer(model->parameters());
  model(x).sum().backward();
  // CHECK: :[[@LINE+4]]:10: warning: the gradients of 'optimizer' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
  // CHECK: :[[@LINE-2]]:18: note: they are computed here
  // CHECK: :[[@LINE+3]]:13: note: this step finds none
  // CHECK: :[[@LINE-4]]:3: note: unsafe fix: clear the gradients before backward()
  model->zero_grad();
  optimizer.step();
}

std::unique_ptr<Optimizer> make_optimizer(std::vector<torch::Tensor>, double);
inline void from_factory(torch::nn::Linear model, torch::Tensor x) {
  auto optimizer = make_optimizer(model->parameters(), 0.1);
  model(x).sum().backward();
  // CHECK: :[[@LINE+4]]:10: warning: the gradients of 'optimizer' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
  // CHECK: :[[@LINE-2]]:18: note: they are computed here
  // CHECK: :[[@LINE+3]]:14: note: this step finds none
  // CHECK: :[[@LINE-4]]:3: note: unsafe fix: clear the gradients before backward()
  model->zero_grad();
  optimizer->step();
}

// The rest must stay silent.

inline void not_known_to_own(Optimizer &optimizer, torch::nn::Linear model,
                             torch::Tensor loss) {
  loss.backward();
  model->zero_grad();
  optimizer.step();
}

inline void bad_batch(Optimizer &optimizer, torch::Tensor loss) {
  loss.backward();
  if (loss.isnan().item<bool>())
    optimizer.zero_grad();
  optimizer.step();
}

} // namespace cleared_gradients
