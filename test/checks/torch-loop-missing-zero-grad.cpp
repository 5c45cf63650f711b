// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace missing_zero_grad {
using torch::optim::Optimizer;

inline void never(Optimizer &optimizer, torch::Tensor loss) {
  // CHECK: :[[@LINE+5]]:15: warning: the gradients of 'optimizer' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
  // CHECK: :[[@LINE+3]]:10: note: backward() adds to the gradients that are already there
  // CHECK: :[[@LINE+1]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
  for (int i = 0; i < 9; ++i) {
    loss.backward();
    optimizer.step();
  }
}

inline void update(Optimizer &optimizer, torch::Tensor loss) {
  loss.backward();
  // CHECK: :[[@LINE+1]]:13: warning: the gradients of 'sgd'
  optimizer.step();
}
inline void twice(Optimizer &sgd, torch::Tensor a, torch::Tensor b) {
  // CHECK: :[[@LINE+4]]:3: note: reached through this call
  // CHECK: note: this earlier step has already used them
  // CHECK: :[[@LINE+1]]:3: note: reached through this call
  update(sgd, a);
  update(sgd, b);
}

// The rest must stay silent.

inline void last_batch_only(Optimizer &optimizer, torch::Tensor loss, int n) {
  for (int epoch = 0; epoch < 9; ++epoch) {
    optimizer.zero_grad();
    for (int i = 0; i < n; ++i) {
      loss.backward();
      if (i == n - 1)
        optimizer.step();
    }
  }
}

inline void pass(Optimizer &optimizer, torch::Tensor loss, bool train) {
  if (train) {
    loss.backward();
    optimizer.step();
  }
}
inline void maybe_step(Optimizer *optimizer) {
  if (optimizer)
    optimizer->step();
}
inline void never_steps(Optimizer &optimizer, torch::Tensor loss) {
  for (int i = 0; i < 9; ++i) {
    pass(optimizer, loss, false);
    loss.backward();
    maybe_step(nullptr);
  }
}

inline void both_phases(Optimizer &optimizer, torch::Tensor loss, bool train) {
  for (int i = 0; i < 9; ++i) {
    if (train)
      optimizer.zero_grad();
    if (train) {
      loss.backward();
      optimizer.step();
    }
  }
}

} // namespace missing_zero_grad
