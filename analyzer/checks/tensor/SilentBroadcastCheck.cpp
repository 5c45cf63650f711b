#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class SilentBroadcastCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::SilentBroadcast &B : Facts.tensors().Broadcasts) {
      if (!isFirstAt(B.At.Site))
        continue;
      diag(B.At.Site,
           "the shapes %0 and %1 are broadcast to a square; each "
           "element will be paired with all the others, and not with its own")
          << B.Column.Shape << B.Row.Shape;
      for (const facts::TensorSide *Side : {&B.Column, &B.Row})
        note(Side->From, "the shape " + Side->Shape + " comes from here");
      note(B.Reduced, "the square becomes one number here");
      noteCall(B.At);
      if (B.Column.Written)
        offer(fix("drop the axis of 1").chain(B.Column.Written, "squeeze(-1)"));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(SilentBroadcastCheck)

} // namespace clang::nntidy::checks
