#include "checks/mode/Passes.h"

#include "api/Autograd.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"

namespace clang::nntidy::checks {

using facts::Path;

std::string modelOf(Fix &Edit, const CallExpr *Pass) {
  const std::optional<api::Call> C = api::asCall(Pass);
  return C && C->Receiver ? Edit.callOn(C->Receiver) : "this->";
}

Path evaluationAround(const facts::UserCode &Code, const CallExpr *Pass) {
  Path Own(Code, Pass->getExprLoc());
  Path Loop = Own.outer();
  while (Loop.statement() && !facts::isLoop(Loop.statement()))
    Loop = Loop.outer();
  const auto SetsMode = [&](const api::Call &C) {
    return api::modeSetBy(C, Code.context()).has_value();
  };
  if (!Loop.statement() || facts::anyCall(Loop.statement(), SetsMode))
    return Own;
  // The module may be the loop's own variable.
  bool NamedOutside = true;
  if (const std::optional<api::Call> C = api::asCall(Pass))
    facts::forEachStatement(C->Receiver, [&](const Stmt *S) {
      if (const auto *Name = dyn_cast<DeclRefExpr>(S))
        NamedOutside &=
            !isa<VarDecl, BindingDecl>(Name->getDecl()) ||
            Name->getDecl()->getLocation() < Loop.statement()->getBeginLoc();
    });
  // An eval() in a callee would undo a train() before the loop.
  const bool CallsUsers =
      facts::anyCall(Loop.statement(), [&](const api::Call &C) {
        const FunctionDecl *Callee = Code.definitionOf(C);
        return Callee && facts::anyCall(Callee->getBody(), SetsMode);
      });
  return NamedOutside && !CallsUsers ? Loop : Own;
}

Fix addGuard(const facts::UserCode &Code, const CallExpr *Pass) {
  Fix Edit(Code, "add a NoGradGuard");
  const Path Own(Code, Pass->getExprLoc());
  if (!Own.statement())
    return Edit;
  const Fix::Lines Guard{"torch::NoGradGuard " +
                         unusedName(Own.function(), "no_grad") + ";"};
  // The guard lasts to the end of its block, where training may go on.
  bool Follows = false, MayTrain = isa<SwitchCase>(Own.holder());
  if (isa<CompoundStmt>(Own.holder()))
    for (const Stmt *S : Own.holder()->children()) {
      MayTrain |=
          isa<SwitchCase>(S) ||
          (Follows && facts::anyCall(S, [&](const api::Call &C) {
             return api::operationOf(C) == api::Operation::Backward ||
                    api::takesGradient(C) ||
                    api::modeSetBy(C, Code.context()) == api::Mode::Train ||
                    llvm::any_of(C.Arguments, [](const Expr *Argument) {
                      return api::isOptimizer(Argument->getType());
                    });
           }));
      Follows |= S == Own.statement();
    }
  if (!MayTrain)
    return Edit.addBefore(Own, Guard);
  return isa<DeclStmt>(Own.statement()) ? Edit : Edit.enclose(Own, Guard);
}

} // namespace clang::nntidy::checks
