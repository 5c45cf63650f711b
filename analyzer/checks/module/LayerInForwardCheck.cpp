#include "checks/TorchCheck.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class LayerInForwardCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const Expr *Site : facts::findLayersInForward(Facts.program()))
      if (isFirstAt(Site->getBeginLoc()))
        diag(Site->getBeginLoc(),
             "this layer is built anew in each forward(); it will have fresh "
             "random weights every time and will never be trained");
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(LayerInForwardCheck)

} // namespace clang::nntidy::checks
