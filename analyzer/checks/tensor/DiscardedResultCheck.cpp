#include "checks/TorchCheck.h"
#include "facts/syntax/Tensors.h"

namespace clang::nntidy::checks {
namespace {

class DiscardedResultCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DiscardedResult &D :
         facts::findDiscardedResults(code())) {
      const Expr *Site = D.Operation.Site;
      if (!isFirstAt(Site->getExprLoc()))
        continue;
      diag(Site->getExprLoc(),
           "the result of %0 is dropped; the tensor itself will not change")
          << D.Operation.Callee;
      if (Fix Edit = fix("assign the result"); D.Target)
        offer(Edit.insert(Site->getBeginLoc(), Edit.textOf(D.Target) + " = "));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DiscardedResultCheck)

} // namespace clang::nntidy::checks
