#include "checks/TorchCheck.h"
#include "checks/mode/Passes.h"

namespace clang::nntidy::checks {
namespace {

class MissingEvalCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::WrongPass &P : Facts.training().WithoutEval) {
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
