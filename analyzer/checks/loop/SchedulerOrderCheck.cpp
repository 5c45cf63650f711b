#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class SchedulerOrderCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::OptimizerFacts &Optimizer : Facts.optimizers())
      for (const facts::EarlyScheduler &S : Optimizer.EarlySchedulers) {
        if (!isFirstAt(S.SchedulerStep.Site))
          continue;
        diag(S.SchedulerStep.Site, "%0 steps before the first step of %1; the "
                                   "whole schedule will run one step early")
            << quoted(S.Name, "the scheduler")
            << quoted(Optimizer.Name, "its optimizer");
        noteCall(S.SchedulerStep);
        note(S.OptimizerStep, "the optimizer first steps here");
        if (S.IsStepLR)
          note(S.SchedulerStep.Site,
               "torch::optim::StepLR runs one step later than Python's, so "
               "moving this call after the optimizer's shifts the schedule");
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(SchedulerOrderCheck)

} // namespace clang::nntidy::checks
