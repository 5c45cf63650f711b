#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class EvalDropLastCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Slip &S : Facts.training().DroppedBatches) {
      if (!isFirstAt(S.Site->getExprLoc()))
        continue;
      diag(S.Site->getExprLoc(),
           "only evaluation reads this loader, and it drops its last batch; "
           "those examples will not be scored");
      note(S.Cause, "it is read here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(EvalDropLastCheck)

} // namespace clang::nntidy::checks
