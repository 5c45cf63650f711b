#include "facts/syntax/Guards.h"

#include "api/Autograd.h"
#include "api/Runtime.h"
#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "clang/AST/TypeLoc.h"

namespace clang::nntidy::facts {

using Cause = DeadGuard::Cause;
using Purpose = DeadGuard::Purpose;

/// Nothing unless \p Type is a guard.
static std::optional<Purpose> purposeOf(QualType Type) {
  if (api::isGuard(Type))
    return Purpose::Gradients;
  switch (api::runtimePartOf(Type)) {
  case api::RuntimePart::Autocast:
    return Purpose::Autocast;
  case api::RuntimePart::AppliedAverage:
    return Purpose::Average;
  default:
    return std::nullopt;
  }
}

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
               !purposeOf(Made->getType());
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
    const std::optional<api::Call> C = api::asCall(api::unwrap(E));
    if (const std::optional<Purpose> For = purposeOf(E->getType());
        For && (isa<CXXConstructExpr>(api::unwrap(E)) ||
                (C && api::runtimeCallOf(*C) == api::RuntimeCall::Adopt)))
      Found.push_back(
          {Cause::Unnamed, *For, In, E->getBeginLoc(), api::unwrap(E)});
    return;
  }
  const auto *Declarations = dyn_cast<DeclStmt>(S);
  const Decl *D = Declarations && Declarations->isSingleDecl()
                      ? Declarations->getSingleDecl()
                      : nullptr;
  if (const auto *Function = dyn_cast_or_null<FunctionDecl>(D);
      Function && api::isGuard(Function->getReturnType())) {
    DeadGuard &Added = Found.emplace_back(DeadGuard{
        Cause::Function, Purpose::Gradients, In, Function->getLocation()});
    if (const FunctionTypeLoc Type = Function->getFunctionTypeLoc();
        Type && Function->param_empty())
      Added.Parentheses = Type.getParensRange();
  }
  // A macro may be meant for a block that its user fills, and a guard that
  // turns gradients on is only there to say so.
  const auto *Variable = dyn_cast_or_null<VarDecl>(D);
  const std::optional<Purpose> For =
      Variable ? purposeOf(Variable->getType()) : std::nullopt;
  if (!For || !Variable->hasLocalStorage() ||
      isa<SwitchCase, LabelStmt>(Holder) ||
      (For == Purpose::Gradients &&
       api::modeOfGuard(Variable->getInit(), Code.context()) ==
           api::GradMode::On))
    return;
  bool Follows = false, Works = false;
  if (isa<CompoundStmt>(Holder))
    for (const Stmt *Other : Holder->children()) {
      Works = Works || (Follows && mayWorkOnTensors(Code, Other));
      Follows |= Other == S;
    }
  if (!Works)
    Found.push_back({Cause::NothingFollows, *For, In, Variable->getLocation()});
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
