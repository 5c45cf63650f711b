#include "checks/TorchCheck.h"
#include "checks/loop/Reordering.h"

namespace clang::nntidy::checks {
namespace {

class SchedulerOrderCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::EarlyScheduler &S : Optimizer.EarlySchedulers) {
        if (!isFirstAt(S.SchedulerStep.Site))
          continue;
        diag(S.SchedulerStep.Site,
             "%0 steps before the first step of %1; it will advance before any "
             "update has used the first learning rate")
            << quoted(S.Name, "the scheduler")
            << quoted(Optimizer.Name, "its optimizer");
        noteCall(S.SchedulerStep);
        note(S.OptimizerStep, "the optimizer first steps here");
        if (S.IsStepLR)
          note(S.SchedulerStep.Site,
               "torch::optim::StepLR runs one step later than Python's: this "
               "order gives Python's rates, and moving the call shifts the "
               "schedule by one step");
        else
          offer(moveBeside(fix("step the scheduler after the optimizer"),
                           code(), S.SchedulerStep, S.OptimizerStep,
                           Side::After));
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(SchedulerOrderCheck)

} // namespace clang::nntidy::checks
