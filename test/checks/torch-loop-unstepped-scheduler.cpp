// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace unstepped_scheduler {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
inline void forgotten(nn::Linear model, Tensor x) {
  optim::SGD optimizer(model->parameters(), 0.1);
  // CHECK: :[[@LINE+2]]:37: warning: 'plateau' never steps; the learning rate will not change [torch-loop-unstepped-scheduler]
  // CHECK: :[[@LINE-5]]:13: note: its optimizer steps here
  optim::ReduceLROnPlateauScheduler plateau(optimizer);
  // CHECK: :[[@LINE+2]]:16: warning: 'decay' never steps; the learning rate will not change [torch-loop-unstepped-scheduler]
  // CHECK: :[[@LINE-8]]:13: note: its optimizer steps here
  auto decay = std::make_unique<optim::StepLR>(optimizer, 3);
  for (int i = 0; i < 9; ++i)
    update(optimizer, model(x).sum());
}
inline void of_a_parameter(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  // CHECK: :[[@LINE+2]]:17: warning: 'decay' never steps; the learning rate will not change [torch-loop-unstepped-scheduler]
  // CHECK: :[[@LINE-15]]:13: note: its optimizer steps here
  optim::StepLR decay(optimizer, 3);
  for (int i = 0; i < 9; ++i)
    update(optimizer, model(x).sum());
}

// The rest must stay silent.

void end_epoch(optim::LRScheduler *);
inline void stepped(nn::Linear model, Tensor x, bool wanted) {
  optim::SGD optimizer(model->parameters(), 0.1);
  std::unique_ptr<optim::LRScheduler> optional;
  if (wanted)
    optional = std::make_unique<optim::StepLR>(optimizer, 3);
  optim::StepLR unseen(optimizer, 3), in_lambda(optimizer, 3);
  const auto advance = [&] { in_lambda.step(); };
  for (int i = 0; i < 9; ++i) {
    update(optimizer, model(x).sum());
    if (optional)
      optional->step();
    end_epoch(&unseen);
    advance();
  }
}

} // namespace unstepped_scheduler
