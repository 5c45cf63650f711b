#include "checks/TorchCheck.h"
#include "checks/loop/Reordering.h"

namespace clang::nntidy::checks {
namespace {

class ClearedGradientsCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UpdateFacts &Optimizer : Facts.optimizers())
      for (const facts::StepFacts &S : Optimizer.Steps) {
        if (S.Has != facts::Gradients::Cleared || !isFirstAt(S.Clearing.Site))
          continue;
        diag(S.Clearing.Site,
             "the gradients of %0 are cleared between "
             "backward() and step(); the model will not learn from them")
            << quoted(Optimizer.Name, "the optimizer");
        noteCall(S.Clearing);
        note(S.Backward, "they are computed here");
        note(S.Step, "this step finds none");
        offer(moveClearing(code(), S));
      }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(ClearedGradientsCheck)

} // namespace clang::nntidy::checks
