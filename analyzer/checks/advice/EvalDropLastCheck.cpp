#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class EvalDropLastCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DroppedBatch &S :
         Facts.training().Advice.DroppedBatches) {
      if (!isFirstAt(S.Option->getExprLoc()))
        continue;
      diag(S.Option->getExprLoc(),
           "only evaluation reads this loader, and it drops its last batch; "
           "those examples will not be scored");
      note(S.Loop, "it is read here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(EvalDropLastCheck)

} // namespace clang::nntidy::checks
