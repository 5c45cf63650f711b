#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class StridedPointerCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::StridedRead &R : Facts.tensors().StridedReads) {
      if (!isFirstAt(R.Taken->getExprLoc()))
        continue;
      diag(R.Taken->getExprLoc(),
           "this memory is read as dense, and the tensor %select{skips or "
           "repeats elements; it will give other values|has its axes in "
           "another order; the values will be scrambled}0")
          << R.IsPermuted;
      note(R.From,
           "the tensor gets that layout here, and no contiguous() follows");
      note(R.At, "the memory is read here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StridedPointerCheck)

} // namespace clang::nntidy::checks
