#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class StepBeforeBackwardCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::StepFacts &S : Optimizer.Steps) {
        if (S.Has != facts::Gradients::NotComputed || !isFirstAt(S.Step.Site))
          continue;
        const bool IsCleared = S.Clearing.Site.isValid();
        diag(S.Step.Site, "%0 steps %select{before the first backward()|with "
                          "no backward() since its gradients "
                          "were cleared}1; the model will not learn")
            << quoted(Optimizer.Name, "the optimizer") << IsCleared;
        noteCall(S.Step);
        if (IsCleared)
          note(S.Clearing, "they are cleared here");
        else
          note(S.Backward, "nothing applies these gradients");
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StepBeforeBackwardCheck)

} // namespace clang::nntidy::checks
