#include "facts/syntax/Guards.h"

#include "api/Autograd.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "clang/AST/TypeLoc.h"

namespace clang::nntidy::facts {

using Cause = DeadGuard::Cause;

static bool mayWorkOnTensors(const UserCode &Code, const Stmt *Root) {
  bool Found = false;
  forEachStatement(Root, [&](const Stmt *S) {
    if (const auto *E = dyn_cast<Expr>(S); E && !E->getType().isNull())
      Found |= E->isTypeDependent() ||
               llvm::any_of(api::leavesOf(E->getType()), [](QualType Leaf) {
                 return api::kindOf(Leaf) == api::TypeKind::Tensor;
               });
    if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
      Found |= !api::inStandardNamespace(Made->getConstructor()) &&
               !api::isGuard(Made->getType());
    if (const std::optional<api::Call> C = api::asCall(S))
      // The standard library runs the constructors and callbacks that it is
      // given.
      Found |=
          !C->Callee || C->Operator == OO_Call ||
          (C->Operator == OO_None && C->Callee->isTemplateInstantiation()) ||
          (!api::inStandardNamespace(C->Callee) && !C->Callee->getBuiltinID() &&
           C->Operator != OO_Arrow && !api::modeSetBy(*C, Code.context()));
  });
  return Found;
}

static void readStatement(const UserCode &Code, const FunctionDecl *In,
                          const Stmt *Holder, const Stmt *S,
                          std::vector<DeadGuard> &Found) {
  if (const auto *E = dyn_cast<Expr>(S)) {
    if (isa<CXXConstructExpr>(api::unwrap(E)) && api::isGuard(E->getType()))
      Found.push_back({Cause::Unnamed, In, E->getBeginLoc(), api::unwrap(E)});
    return;
  }
  const auto *Declarations = dyn_cast<DeclStmt>(S);
  const Decl *D = Declarations && Declarations->isSingleDecl()
                      ? Declarations->getSingleDecl()
                      : nullptr;
  if (const auto *Function = dyn_cast_or_null<FunctionDecl>(D);
      Function && api::isGuard(Function->getReturnType())) {
    DeadGuard &Added = Found.emplace_back(
        DeadGuard{Cause::Function, In, Function->getLocation()});
    if (const FunctionTypeLoc Type = Function->getFunctionTypeLoc();
        Type && Function->param_empty())
      Added.Parentheses = Type.getParensRange();
  }
  // A macro may be meant for a block that its user fills, and a guard that
  // turns gradients on is only there to say so.
  const auto *Variable = dyn_cast_or_null<VarDecl>(D);
  if (!Variable || !Variable->hasLocalStorage() ||
      !api::isGuard(Variable->getType()) ||
      isa<SwitchCase, LabelStmt>(Holder) ||
      api::modeOfGuard(Variable->getInit(), Code.context()) ==
          api::GradMode::On)
    return;
  bool Follows = false, Works = false;
  if (isa<CompoundStmt>(Holder))
    for (const Stmt *Other : Holder->children()) {
      Works = Works || (Follows && mayWorkOnTensors(Code, Other));
      Follows |= Other == S;
    }
  if (!Works)
    Found.push_back({Cause::NothingFollows, In, Variable->getLocation()});
}

std::vector<DeadGuard> findDeadGuards(const UserCode &Code) {
  std::vector<DeadGuard> Found;
  for (const FunctionDecl *Function : Code.functions())
    forEachStatement(Function, [&](const Stmt *Holder) {
      if (!isa<Expr>(Holder))
        for (const Stmt *S : Holder->children())
          if (S && isStatementOf(Holder, S))
            readStatement(Code, Function, Holder, S, Found);
    });
  return Found;
}

} // namespace clang::nntidy::facts
