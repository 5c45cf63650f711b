#include "checks/TorchCheck.h"
#include "checks/loop/Reordering.h"

namespace clang::nntidy::checks {
namespace {

class MissingZeroGradCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::StepFacts &S : Optimizer.Steps) {
        const bool IsNever = S.Has == facts::Gradients::NeverCleared;
        if ((S.Has != facts::Gradients::Stale && !IsNever) ||
            !isFirstAt(S.Step.Site))
          continue;
        diag(S.Step.Site,
             "the gradients of %0 are not cleared between steps; "
             "each step will apply the sum of all earlier gradients")
            << quoted(Optimizer.Name, "the optimizer");
        noteCall(S.Step);
        note(S.Backward.Site,
             "backward() adds to the gradients that are already there");
        if (IsNever) {
          note(S.Clearing, "only another optimizer is cleared, here");
          continue;
        }
        if (S.EarlierStep.Site != S.Step.Site || S.Loop.isInvalid())
          note(S.EarlierStep, "this earlier step has already used them");
        note(S.Loop, "the next pass of this loop starts with no zero_grad() "
                     "since the last step");
        offer(addClearing(code(), S));
      }
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::EagerStep &S : Optimizer.EagerSteps) {
        if (!isFirstAt(S.Step.Site))
          continue;
        diag(S.Step.Site,
             "%0 steps after every batch of a group that is being "
             "accumulated; the earlier batches will be applied again")
            << quoted(Optimizer.Name, "the optimizer");
        noteCall(S.Step);
        note(S.Backward, "step only when this returns true");
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MissingZeroGradCheck)

} // namespace clang::nntidy::checks
