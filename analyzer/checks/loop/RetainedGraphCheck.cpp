#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class RetainedGraphCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::RetainedGraph &S :
         Facts.training().Autograd.RetainedGraphs) {
      if (!isFirstAt(S.Loss->getBeginLoc()))
        continue;
      diag(S.Loss->getBeginLoc(), "this loss is kept in %0 together with its "
                                  "graph; memory will grow with every pass")
          << quoted(S.Keeper, "a variable")
          << fix("").chain(S.Loss, "detach()").hints();
      note(S.Loop, "each pass of this loop adds another graph");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(RetainedGraphCheck)

} // namespace clang::nntidy::checks
