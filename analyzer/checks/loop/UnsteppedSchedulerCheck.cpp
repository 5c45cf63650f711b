#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class UnsteppedSchedulerCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UnsteppedScheduler &S :
         Facts.training().Optimizers.UnsteppedSchedulers) {
      if (!isFirstAt(S.Site->getExprLoc()))
        continue;
      diag(S.Site->getExprLoc(),
           "%0 never steps; the learning rate will not change")
          << quoted(S.Name, "this scheduler");
      note(S.OptimizerStep, "its optimizer steps here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnsteppedSchedulerCheck)

} // namespace clang::nntidy::checks
