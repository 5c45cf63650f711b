// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace scheduler_order {
using namespace torch::optim;

inline void step_lr(torch::Tensor w) {
  SGD optimizer({w}, 0.1);
  StepLR scheduler(optimizer, 10);
  // CHECK: :[[@LINE+3]]:13: warning: 'scheduler' steps before the first step of 'optimizer'; it will advance before any update has used the first learning rate [torch-loop-scheduler-order]
  // CHECK: :[[@LINE+4]]:13: note: the optimizer first steps here
  // CHECK: :[[@LINE+1]]:13: note: torch::optim::StepLR runs one step later than Python's: this order gives Python's rates, and moving the call shifts the schedule by one step
  scheduler.step();
  w.sum().backward();
  optimizer.step();
}

struct Constant : LRScheduler {
  using LRScheduler::LRScheduler;
  std::vector<double> get_lrs() override { return {0.1}; }
};
inline void own(torch::Tensor w) {
  SGD optimizer({w}, 0.1);
  Constant scheduler(optimizer);
  // CHECK: :[[@LINE+3]]:13: warning: 'scheduler' steps before the first step of 'optimizer'; it will advance before any update has used the first learning rate [torch-loop-scheduler-order]
  // CHECK: :[[@LINE+4]]:13: note: the optimizer first steps here
  // CHECK: :[[@LINE+3]]:20: note: unsafe fix: step the scheduler after the optimizer
  scheduler.step();
  w.sum().backward();
  optimizer.step();
}

// The rest must stay silent.

inline void resumed(torch::Tensor w, int done) {
  SGD optimizer({w}, 0.1);
  StepLR scheduler(optimizer, 10);
  for (int i = 0; i < done; ++i)
    scheduler.step();
  w.sum().backward();
  optimizer.step();
  scheduler.step();
}

inline void loaded(torch::Tensor w) {
  SGD optimizer({w}, 0.1);
  StepLR scheduler(optimizer, 10);
  torch::load(optimizer, "optimizer.pt");
  scheduler.step();
  w.sum().backward();
  optimizer.step();
}

} // namespace scheduler_order
