#include "api/Operations.h"
#include "api/Storage.h"
#include "api/Types.h"
#include "checks/TorchCheck.h"
#include "checks/mode/Switching.h"

namespace clang::nntidy::checks {
namespace {

class DeadGuardCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  /// Under autocast, `data_ptr<float>()` of a result throws, here or in a
  /// caller. An average that stays applied would be saved as the model.
  bool canLiveOn(const facts::DeadGuard &G) const {
    if (G.For != facts::DeadGuard::Purpose::Autocast)
      return G.For == facts::DeadGuard::Purpose::Gradients;
    const auto Reads = [](const FunctionDecl *Function) {
      return facts::anyCall(Function->getBody(), [](const api::Call &C) {
        return api::operationOf(C) == api::Operation::ReadScalars &&
               !api::readsOneScalar(C);
      });
    };
    return !api::canHoldState(G.In->getReturnType()) &&
           llvm::none_of(code().functions(), Reads);
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DeadGuard &G : Facts.deadGuards()) {
      if (!isFirstAt(G.Site))
        continue;
      diag(G.Site,
           "%select{this guard has no name, so it ends at once|this declares a "
           "function, and no guard|this guard's block ends before any work on "
           "tensors}0; %select{gradients will be recorded|operations will pick "
           "their dtypes|the model will keep its own weights}1 as if it were "
           "not there")
          << static_cast<int>(G.How) << static_cast<int>(G.For);
      if (const facts::Path At = pathTo(G.Site);
          mayTrainAfter(code(), Facts.training(), At) ||
          mayReturnGraph(code(), At) || !canLiveOn(G))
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
