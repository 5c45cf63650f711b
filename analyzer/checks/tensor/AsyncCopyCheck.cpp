#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class AsyncCopyCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::AsyncAccess &A : Facts.training().AsyncAccesses) {
      if (!isFirstAt(A.Copy))
        continue;
      diag(A.Site->getExprLoc(),
           "this %select{reads the destination|writes to the source}0 of a "
           "non-blocking copy that may still be running; %select{it will see "
           "old values|the device will get a mixture of old and new values}0")
          << A.Writes;
      note(A.Copy, "the copy starts here, and nothing waits for it");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(AsyncCopyCheck)

} // namespace clang::nntidy::checks
