#include "checks/TorchCheck.h"
#include "checks/mode/Switching.h"

namespace clang::nntidy::checks {
namespace {

class MissingEvalCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::MissingEval &P : Facts.training().Modes.MissingEvals) {
      if (!isFirstAt(P.Site->getExprLoc()))
        continue;
      diag(P.Site->getExprLoc(),
           "the model is evaluated in training mode; dropout will stay on, and "
           "batch norm will learn from this data");
      noteCall({{}, P.Via});
      note(P.ModeSet, "it is put in training mode here");
      offer(addEval(code(), Facts.training(), P.Site));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MissingEvalCheck)

} // namespace clang::nntidy::checks
