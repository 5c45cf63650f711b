#include "facts/syntax/Autocasts.h"

#include "api/Precision.h"
#include "api/Runtime.h"
#include "api/tensors/Uses.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

/// Whether only its list and its other members are ever written.
static bool staysWithout(const VarDecl *Options) {
  const auto *Function =
      dyn_cast_or_null<FunctionDecl>(Options->getParentFunctionOrMethod());
  if (!Function || !Options->isLocalVarDecl() ||
      !Options->getType()->isRecordType())
    return false;
  int OtherUses = 0;
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      OtherUses += Name->getDecl() == Options;
    else if (const auto *Access = dyn_cast<MemberExpr>(S))
      OtherUses -= declarationIn(Access->getBase()) == Options &&
                   !api::namesAutocastOption(Access);
    else if (const std::optional<api::Call> C = api::asCall(S);
             C && api::runtimeCallOf(*C) == api::RuntimeCall::Fit &&
             !C->Arguments.empty())
      OtherUses -= declarationIn(C->Arguments.back()) == Options;
  });
  return OtherUses == 0;
}

static bool mayHaveAutocast(const Expr *Options) {
  if (const auto *Variable =
          dyn_cast_or_null<VarDecl>(declarationIn(Options))) {
    if (!Variable->getInit() || !staysWithout(Variable))
      return true;
    Options = Variable->getInit();
  }
  Options = api::unwrap(Options);
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Options))
    return Made->getNumArgs() > 0;
  return !isa<InitListExpr>(Options) || api::namesAutocastOption(Options);
}

bool mayFitWithAutocast(const api::Call &C) {
  return api::runtimeCallOf(C) == api::RuntimeCall::Fit &&
         !C.Arguments.empty() &&
         (C.Site->isTypeDependent() || mayHaveAutocast(C.Arguments.back()));
}

bool asksForAutocast(const UserCode &Code, const Stmt *S) {
  if (isa<CXXConstructExpr, CallExpr>(S) &&
      Code.holdsAutocast(cast<Expr>(S)->getType()))
    return true;
  const std::optional<api::Call> C = api::asCall(S);
  return C && Code.isKnownLibrary(C->Callee) &&
         (api::isAboutAutocast(*C) || mayFitWithAutocast(*C));
}

} // namespace clang::nntidy::facts
