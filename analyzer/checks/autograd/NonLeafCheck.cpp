#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class NonLeafCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::NonLeaf &N : Facts.training().Autograd.NonLeaves) {
      const api::Copying Copies = N.MayBeLeaf
                                      ? Facts.tensors().Copies[N.Computed]
                                      : api::Copying::Always;
      if (Copies == api::Copying::Never ||
          (Copies != api::Copying::Always && !N.IsMove) || !isFirstAt(N.Site))
        continue;
      diag(N.Site, "%select{this tensor is|a tensor of this optimizer is}0 "
                   "computed from one that requires gradients, and so is no "
                   "leaf; %select{its grad() will be undefined|the constructor "
                   "will throw}0%select{| once the device is not the CPU}1")
          << N.IsOptimized << (Copies != api::Copying::Always);
      note(N.Computed->getExprLoc(),
           "it is computed here; ask for gradients after this, and not before");
      noteCall({N.Site, N.Via});
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(NonLeafCheck)

} // namespace clang::nntidy::checks
