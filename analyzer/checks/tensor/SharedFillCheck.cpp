#include "checks/TorchCheck.h"
#include "facts/syntax/Fills.h"

namespace clang::nntidy::checks {
namespace {

class SharedFillCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::SharedFill &F : facts::findSharedFills(Facts.program())) {
      if (!isFirstAt(F.Site->getBeginLoc()))
        continue;
      diag(F.Site->getBeginLoc(),
           "each element of %0 is this one %select{tensor; a write to any will "
           "change them all|layer; they will all have the same weights}1")
          << F.Collection << F.IsLayer;
      note(F.Use->getExprLoc(),
           F.IsLayer ? "an element is taken for a layer of its own here"
                     : "an element is written in place here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(SharedFillCheck)

} // namespace clang::nntidy::checks
