#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class RetainedGraphCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Slip &S : Facts.training().RetainedGraphs) {
      if (!isFirstAt(S.Site->getBeginLoc()))
        continue;
      diag(S.Site->getBeginLoc(), "this loss is kept in %0 together with its "
                                  "graph; memory will grow with every pass")
          << quoted(S.Name, "a variable")
          << fix("").chain(S.Site, "detach()").hints();
      note(S.Cause, "each pass of this loop adds another graph");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(RetainedGraphCheck)

} // namespace clang::nntidy::checks
