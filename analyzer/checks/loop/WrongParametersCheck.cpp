#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class WrongParametersCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::StepFacts &S : Optimizer.Steps) {
        if (S.Has != facts::Gradients::Unreached || !isFirstAt(S.Step.Site))
          continue;
        diag(S.Step.Site, "no loss reaches the parameters of %0; this step "
                          "will train nothing")
            << quoted(Optimizer.Name, "the optimizer");
        noteCall(S.Step);
        note(S.Backward, "the gradients are computed here");
        note(S.Forward, "they reach this model, which is not the optimizer's");
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongParametersCheck)

} // namespace clang::nntidy::checks
