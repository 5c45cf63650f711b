#include "facts/autograd/Trainers.h"

#include "api/Autograd.h"
#include "api/Operations.h"

namespace clang::nntidy::facts {

bool alwaysTrains(const UserCode &Code, const FunctionDecl *Function) {
  if (!Function || !Code.may(Function, Action::Differentiates))
    return false;
  llvm::SmallPtrSet<const FunctionDecl *, 8> Seen{Function};
  bool Trains = false;
  for (SmallVector<const Stmt *> Pending{Function->getBody()};
       !Pending.empty();) {
    const Stmt *S = Pending.pop_back_val();
    if (!S ||
        isa<IfStmt, SwitchStmt, AbstractConditionalOperator, LambdaExpr>(S))
      continue;
    // It may turn gradients on for itself.
    if (const auto *Made = dyn_cast<CXXConstructExpr>(S);
        Made && api::isGuard(Made->getType()) &&
        api::modeOfGuard(Made, Code.context()) != api::GradMode::Off)
      return false;
    llvm::append_range(Pending, S->children());
    const std::optional<api::Call> C = api::asCall(S);
    if (!C)
      continue;
    if (api::setsGradMode(*C))
      return false;
    Trains |= api::operationOf(*C) == api::Operation::Backward;
    if (const FunctionDecl *Callee = Code.definitionOf(*C);
        Callee && Seen.insert(Callee).second)
      Pending.push_back(Callee->getBody());
  }
  return Trains;
}

} // namespace clang::nntidy::facts
