#include "checks/TorchCheck.h"
#include "checks/loop/Reordering.h"
#include "facts/syntax/Scaling.h"

namespace clang::nntidy::checks {
namespace {

class ClipOrderCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void warnOfScaled(SourceLocation Clip) {
    diag(Clip, "gradients are clipped before they are unscaled; the update "
               "will be smaller by the scaler's factor");
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::IdleClip &C : Optimizer.IdleClips) {
        if (!isFirstAt(C.Clip.Site))
          continue;
        diag(C.Clip.Site,
             "gradients are clipped %select{before backward()|after step()}0; "
             "the update will use them unclipped")
            << C.AfterStep;
        noteCall(C.Clip);
        note(C.Cause, C.AfterStep ? "this step has already used them"
                                  : "there are none since this clearing");
        offer(moveClip(code(), C));
      }
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::EarlyClip &C : Optimizer.EarlyClips) {
        if (!isFirstAt(C.Clip.Site))
          continue;
        warnOfScaled(C.Clip.Site);
        noteCall(C.Clip);
        note(C.Backward, "they get the factor from this scaled loss");
        note(C.Unscaling, "they are unscaled only in this call");
        offer(unscaleFirst(code(), C));
      }
    for (const facts::ScaledClip &C : facts::findScaledClips(code())) {
      if (!isFirstAt(C.Clip))
        continue;
      warnOfScaled(C.Clip);
      note(C.Unscaling, "they are unscaled only in this call");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(ClipOrderCheck)

} // namespace clang::nntidy::checks
