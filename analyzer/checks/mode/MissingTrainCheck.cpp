#include "checks/TorchCheck.h"
#include "checks/mode/Switching.h"

namespace clang::nntidy::checks {
namespace {

class MissingTrainCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::MissingTrain &P : Facts.training().Modes.MissingTrains) {
      if (!isFirstAt(P.ModeSet))
        continue;
      diag(P.Site->getExprLoc(),
           "the model is trained in evaluation mode; dropout will be off, and "
           "batch norm will not update its statistics");
      noteCall({{}, P.Via});
      note(P.ModeSet, "it is put in evaluation mode here");
      note(P.Loop, "the next pass of this loop starts with no train() since");
      offer(addTrain(code(), Facts.training(), P));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MissingTrainCheck)

} // namespace clang::nntidy::checks
