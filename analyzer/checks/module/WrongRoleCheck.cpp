#include "checks/TorchCheck.h"
#include "facts/module/Faults.h"

namespace clang::nntidy::checks {
namespace {

class WrongRoleCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    const auto All = facts::findWrongRoles(Facts.program());
    for (const facts::WrongRole &R : All) {
      const SourceLocation At =
          R.Field ? R.Field->getLocation() : R.Site->getExprLoc();
      if (!isFirstAt(At))
        continue;
      diag(At, "%select{%1 gets a tensor that does not require gradients; it "
               "will be listed as a parameter and never trained|%1 requires "
               "gradients and is registered as a buffer; no optimizer will "
               "train it or clear its gradients}0")
          << R.IsBuffer
          << quoted(R.Field,
                    R.IsBuffer ? "this tensor" : "a list of parameters");
      if (R.Field)
        note(R.Site->getExprLoc(),
             R.IsBuffer ? "it is registered here" : "the tensor is made here");
      if (R.IsBuffer) {
        offer(fix("register it as a parameter")
                  .replace(R.Site->getExprLoc(), "register_parameter"));
        continue;
      }
      // Every tensor of the list is a part of the one fault.
      Fix Train = fix("make it require gradients");
      llvm::DenseSet<SourceLocation> Done;
      for (const facts::WrongRole &Other : All)
        if ((R.Field ? Other.Field == R.Field : Other.Site == R.Site) &&
            Done.insert(Other.Tensor->getEndLoc()).second)
          Train.chain(Other.Tensor, "requires_grad_()");
      offer(Train);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongRoleCheck)

} // namespace clang::nntidy::checks
