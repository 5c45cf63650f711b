#include "api/Autograd.h"
#include "api/Operations.h"
#include "api/Storage.h"
#include "checks/TorchCheck.h"
#include "facts/Walk.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class WrongRoleCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  /// Only floats can require gradients, and a tensor that does cannot be filled
  /// in place afterwards. So it must be made of floats, in the call that adds
  /// it.
  bool canRequireGradients(const Expr *Tensor) const {
    bool IsFloat = true;
    facts::forEachStatement(Tensor, [&](const Stmt *S) {
      const auto *E = dyn_cast<Expr>(S);
      const std::optional<api::Call> C = api::asCall(S);
      IsFloat &= !(C && api::mayMakeIntegers(*C)) &&
                 !(facts::declarationIn(E) &&
                   (api::isDtype(E->getType()) || api::classOf(E->getType())));
    });
    return IsFloat &&
           llvm::any_of(
               pathTo(Tensor->getExprLoc()).nodes(), [](const Stmt *S) {
                 const auto *Made = dyn_cast<CXXConstructExpr>(S);
                 const std::optional<api::Call> C = api::asCall(S);
                 return (C &&
                         api::operationOf(*C) == api::Operation::AddChild) ||
                        (Made && api::isParameterContainer(api::classOf(
                                     api::pointee(Made->getType()))));
               });
  }

  void checkUnit(facts::Unit &Facts) override {
    const auto All = facts::findWrongRoles(Facts.program());
    // Every tensor of a list is a part of the one fault.
    llvm::DenseMap<const FieldDecl *, SmallVector<const Expr *>> Lists;
    for (const facts::WrongRole &R : All)
      if (R.Field)
        Lists[R.Field].push_back(R.Tensor);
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
        if (!R.IsComputed)
          offer(fix("register it as a parameter")
                    .replace(R.Site->getExprLoc(), "register_parameter"));
        continue;
      }
      Fix Train = fix("make it require gradients");
      llvm::DenseSet<SourceLocation> Done;
      for (const Expr *Tensor :
           R.Field ? ArrayRef(Lists[R.Field]) : ArrayRef(R.Tensor))
        if (!canRequireGradients(Tensor))
          Train.refuse();
        else if (Done.insert(Tensor->getEndLoc()).second)
          Train.chain(Tensor, "requires_grad_()");
      offer(Train);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongRoleCheck)

} // namespace clang::nntidy::checks
