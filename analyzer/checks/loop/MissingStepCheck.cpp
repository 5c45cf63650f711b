#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class MissingStepCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UnsteppedOptimizer &S :
         Facts.training().Optimizers.UnsteppedOptimizers) {
      if (!isFirstAt(S.Site->getExprLoc()))
        continue;
      diag(S.Site->getExprLoc(), "%0 is %select{|cleared in a loop and }1never "
                                 "stepped; the model will not learn")
          << quoted(S.Name, "this optimizer") << S.IsClearedInLoop;
      note(S.Backward, "nothing applies these gradients");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MissingStepCheck)

} // namespace clang::nntidy::checks
