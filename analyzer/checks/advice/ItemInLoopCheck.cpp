#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class ItemInLoopCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::ItemInLoop &S : Facts.training().Advice.ItemsInLoops) {
      if (!isFirstAt(S.Site->getExprLoc()))
        continue;
      diag(S.Site->getExprLoc(),
           "item() runs in every pass of an update loop; on a GPU the host "
           "will wait for the device each time");
      note(S.Loop, "this is the loop");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(ItemInLoopCheck)

} // namespace clang::nntidy::checks
