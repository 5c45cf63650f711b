#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class StaleOptimizerCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::StaleOptimizer &S :
         Facts.training().Optimizers.StaleOptimizers) {
      const SourceLocation At = S.Change->getExprLoc();
      if (!isFirstAt(At) ||
          llvm::any_of(Facts.registration().Rebindings,
                       [&](const facts::Rebinding &R) { return R.Site == At; }))
        continue;
      diag(At, "this adds parameters after the optimizer took the model's; "
               "they will not be trained");
      note(S.Taken, "the optimizer takes its parameters here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StaleOptimizerCheck)

} // namespace clang::nntidy::checks
