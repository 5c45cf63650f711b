#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class FreshOptimizerCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::FreshOptimizer &S :
         Facts.training().Optimizers.FreshOptimizers) {
      if (!isFirstAt(S.Site->getExprLoc()))
        continue;
      diag(S.Site->getExprLoc(),
           "%0 is built anew for each step; its momentum and statistics will "
           "start from zero every time")
          << quoted(S.Name, "this optimizer");
      note(S.OnlyStep, "this is its only step");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(FreshOptimizerCheck)

} // namespace clang::nntidy::checks
