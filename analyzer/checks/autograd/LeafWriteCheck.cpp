#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class LeafWriteCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::LeafWrite &W : Facts.training().Autograd.LeafWrites) {
      if (!isFirstAt(W.Site))
        continue;
      diag(W.Site, "this writes in place to a leaf that requires gradients, "
                   "with no NoGradGuard; it will throw");
      note(W.Leaf, "it requires gradients from here on");
      noteCall({W.Site, W.Via});
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(LeafWriteCheck)

} // namespace clang::nntidy::checks
