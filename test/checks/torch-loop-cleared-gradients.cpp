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

inline void accumulates(Optimizer &optimizer, torch::Tensor losses, int k) {
  for (int n = 0; n < 99; ++n) {
    if ((n + 1) % k == 0)
      // CHECK: :[[@LINE+4]]:17: warning: the gradients of 'optimizer' are cleared under the same condition as its step; only the last batch of each group will count [torch-loop-cleared-gradients]
      // CHECK: :[[@LINE+4]]:15: note: this adds gradients whether or not the condition holds
      // CHECK: :[[@LINE+5]]:17: note: this step is meant to apply their sum
      // CHECK: :[[@LINE+3]]:26: note: unsafe fix: clear the gradients after the step
      optimizer.zero_grad();
    losses[n].backward();
    if ((n + 1) % k == 0)
      optimizer.step();
  }
}

struct Progress {
  int batch, group;
};
inline void one_batch(Optimizer &optimizer, torch::Tensor loss,
                      const Progress &at) {
  const bool due = (at.batch + 1) % at.group == 0;
  if (due) {
    // CHECK: :[[@LINE+4]]:15: warning: the gradients of 'optimizer' are cleared under the same condition as its step; only the last batch of each group will count [torch-loop-cleared-gradients]
    // CHECK: :[[@LINE+5]]:8: note: this adds gradients whether or not the condition holds
    // CHECK: :[[@LINE+7]]:13: note: this step is meant to apply their sum
    // CHECK: :[[@LINE+6]]:20: note: unsafe fix: clear the gradients after the step
    optimizer.zero_grad();
  }
  loss.backward();
  if ((at.batch + 1) % at.group != 0)
    return;
  optimizer.step();
}

inline void second_optimizer(torch::nn::Linear encoder,
                             torch::nn::Linear decoder, torch::Tensor x) {
  torch::optim::Adam first(encoder->parameters()), second(decoder->parameters());
  for (int n = 0; n < 9; ++n) {
    first.zero_grad();
    decoder(encoder(x)).sum().backward();
    first.step();
    // CHECK: :[[@LINE+4]]:12: warning: the gradients of 'second' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
    // CHECK: :[[@LINE-3]]:31: note: they are computed here
    // CHECK: :[[@LINE+3]]:12: note: this step finds none
    // CHECK: :[[@LINE-5]]:5: note: unsafe fix: clear the gradients before backward()
    second.zero_grad();
    second.step();
  }
}

inline void same_parameters(torch::nn::Linear model, torch::Tensor x) {
  torch::optim::Adam used(model->parameters()), other(model->parameters());
  model(x).sum().backward();
  // CHECK: :[[@LINE+4]]:9: warning: the gradients of 'used' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
  // CHECK: :[[@LINE-2]]:18: note: they are computed here
  // CHECK: :[[@LINE+3]]:8: note: this step finds none
  // CHECK: :[[@LINE-4]]:3: note: unsafe fix: clear the gradients before backward()
  other.zero_grad();
  used.step();
}

struct Pair {
  torch::optim::SGD a, b;
  void clear() {
    // CHECK: :[[@LINE+6]]:7: warning: the gradients of 'a' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
    // CHECK: :[[@LINE+15]]:8: note: reached through this call
    // CHECK: :[[@LINE+13]]:8: note: they are computed here
    // CHECK: :[[@LINE+7]]:7: note: this step finds none
    // CHECK: :[[@LINE+13]]:8: note: reached through this call
    // CHECK: :[[@LINE+10]]:3: note: unsafe fix: clear the gradients before backward()
    a.zero_grad();
    b.zero_grad();
  }
  void step() {
    a.step();
    b.step();
  }
};
inline void wrapped(Pair &both, torch::Tensor loss) {
  loss.backward();
  both.clear();
  both.step();
}

inline void applies_for_a_caller(Optimizer &optimizer) {
  // CHECK: :[[@LINE+3]]:13: warning: the gradients of 'optimizer' are cleared between backward() and step(); the model will not learn from them [torch-loop-cleared-gradients]
  // CHECK: :[[@LINE+3]]:13: note: this step finds none
  // CHECK: :[[@LINE+2]]:20: note: unsafe fix: clear the gradients after the step
  optimizer.zero_grad();
  optimizer.step();
}

// The rest must stay silent.

inline void cleared_when_a_group_starts(Optimizer &optimizer,
                                        torch::Tensor losses, int k) {
  for (int n = 0; n < 99; ++n) {
    if (n % k == 0)
      optimizer.zero_grad();
    losses[n].backward();
    if ((n + 1) % k == 0)
      optimizer.step();
  }
}

inline void counted_in_between(Optimizer &optimizer, torch::Tensor loss,
                               Progress &at) {
  if (at.batch % at.group == 0)
    optimizer.zero_grad();
  loss.backward();
  ++at.batch;
  if (at.batch % at.group == 0)
    optimizer.step();
}

inline void two_time_scales(Optimizer &slow, Optimizer &fast,
                            torch::Tensor losses) {
  for (int n = 0; n < 99; ++n) {
    fast.zero_grad();
    if (n % 5 == 0)
      slow.zero_grad();
    losses[n].backward();
    fast.step();
    if (n % 5 == 0)
      slow.step();
  }
}

inline void groups_of_one(Optimizer &optimizer, torch::Tensor losses) {
  const int k = 1;
  for (int n = 0; n < 99; ++n) {
    if ((n + 1) % k == 0)
      optimizer.zero_grad();
    losses[n].backward();
    if ((n + 1) % k == 0)
      optimizer.step();
  }
}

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
