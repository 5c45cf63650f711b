#include "checks/TorchCheck.h"
#include "checks/loop/Reordering.h"

namespace clang::nntidy::checks {
namespace {

class ClearedGradientsCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void reportInterrupted(const ValueDecl *Name, const facts::StepFacts &S) {
    diag(
        S.Clearing.Site,
        "the gradients of %0 are cleared under the same condition as its step; "
        "only the last batch of each group will count")
        << quoted(Name, "the optimizer");
    noteCall(S.Clearing);
    note(S.Backward, "this adds gradients whether or not the condition holds");
    note(S.Step, "this step is meant to apply their sum");
    offer(moveClearingIntoStep(code(), S));
  }

  void reportCleared(const ValueDecl *Name, const facts::StepFacts &S) {
    diag(S.Clearing.Site,
         "the gradients of %0 are cleared between "
         "backward() and step(); the model will not learn from them")
        << quoted(Name, "the optimizer");
    noteCall(S.Clearing);
    note(S.Backward, "they are computed here");
    note(S.Step, "this step finds none");
    offer(moveClearing(code(), S));
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::StepFacts &S : Optimizer.Steps) {
        if ((S.Has != facts::Gradients::Cleared &&
             S.Has != facts::Gradients::Interrupted) ||
            !isFirstAt(S.Clearing.Site))
          continue;
        // One call of a wrapper may clear several optimizers.
        if (S.Clearing.Via.isValid() && S.Clearing.Via != S.Step.Via &&
            !isFirstAt(S.Clearing.Via))
          continue;
        if (S.Has == facts::Gradients::Cleared)
          reportCleared(Optimizer.Name, S);
        else
          reportInterrupted(Optimizer.Name, S);
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(ClearedGradientsCheck)

} // namespace clang::nntidy::checks
