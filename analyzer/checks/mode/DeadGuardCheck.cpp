#include "checks/TorchCheck.h"
#include "checks/mode/Switching.h"

namespace clang::nntidy::checks {
namespace {

class DeadGuardCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DeadGuard &G : Facts.deadGuards()) {
      if (!isFirstAt(G.Site))
        continue;
      diag(G.Site,
           "%select{this guard has no name, so it ends at once|this declares a "
           "function, and no guard|this guard's block ends before any work on "
           "tensors}0; gradients will be recorded as if it were not there")
          << static_cast<int>(G.How);
      if (const facts::Path At = pathTo(G.Site);
          mayTrainAfter(code(), Facts.training(), At) ||
          mayReturnGraph(code(), At))
        continue;
      Fix Edit = fix("make it a variable");
      if (G.Parentheses.isValid())
        Edit.replace(G.Parentheses, "");
      if (const auto *Made = dyn_cast_or_null<CXXConstructExpr>(G.Temporary)) {
        const SourceRange Arguments = Made->getParenOrBraceRange();
        const std::string Name = " " + Edit.unusedName(G.In, "guard");
        if (Made->getNumArgs() == 0 || Made->getArg(0)->isDefaultArgument())
          Edit.replace(Arguments, Name);
        else
          Edit.insert(Arguments.getBegin(), Name);
      }
      offer(Edit);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DeadGuardCheck)

} // namespace clang::nntidy::checks
