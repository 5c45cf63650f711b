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
        diag(S.Step.Site, "%0 steps with no backward() since its gradients "
                          "were cleared; the model will not learn")
            << quoted(Optimizer.Name, "the optimizer");
        noteCall(S.Step);
        note(S.Clearing, "they are cleared here");
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StepBeforeBackwardCheck)

} // namespace clang::nntidy::checks
