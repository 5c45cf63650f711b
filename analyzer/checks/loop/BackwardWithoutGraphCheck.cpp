#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class BackwardWithoutGraphCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::BackwardWithoutGraph &S :
         Facts.training().Autograd.BackwardsWithoutGraph) {
      if (!isFirstAt(S.Site->getExprLoc()))
        continue;
      diag(S.Site->getExprLoc(),
           "backward() is called on a value that has no graph; it will throw");
      note(S.Cut,
           S.IsDiscrete
               ? "the graph ends here, since indices and comparisons have no "
                 "gradient"
               : "the value is detached, or computed under a guard, here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(BackwardWithoutGraphCheck)

} // namespace clang::nntidy::checks
