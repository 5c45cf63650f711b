#include "facts/References.h"

#include "api/Types.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

References::References(ArrayRef<const FunctionDecl *> Functions) {
  for (const FunctionDecl *Function : Functions)
    forEachStatement(Function, [&](const Stmt *S) {
      for (const Stmt *Child : S->children())
        if (Child)
          Parents[Child] = S;
      if (!isa<DeclRefExpr, MemberExpr, CXXDependentScopeMemberExpr>(S))
        return;
      if (const ValueDecl *Name = declarationIn(cast<Expr>(S));
          Name && api::classOf(Name->getType()))
        ByName[Name->getCanonicalDecl()->getLocation()].push_back(
            {cast<Expr>(S), Function});
    });
}

ArrayRef<References::Reference> References::to(const ValueDecl *Name) const {
  const auto Found = ByName.find(Name->getCanonicalDecl()->getLocation());
  return Found == ByName.end() ? ArrayRef<Reference>() : Found->second;
}

const Stmt *References::userOf(const Expr *E) const {
  const Expr *Inner = withoutCopies(E);
  const Stmt *Above = Parents.lookup(E);
  while (isa_and_nonnull<Expr>(Above) &&
         withoutCopies(cast<Expr>(Above)) == Inner)
    Above = Parents.lookup(Above);
  return Above;
}

std::optional<api::Call> References::callOn(const Expr *E) const {
  const Stmt *User = userOf(E);
  if (isa_and_nonnull<MemberExpr>(User))
    User = Parents.lookup(User);
  std::optional<api::Call> C = api::asCall(User);
  if (C && (!C->Receiver || withoutCopies(C->Receiver) != withoutCopies(E)))
    C.reset();
  return C;
}

const VarDecl *References::variableFrom(const Expr *E) const {
  if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(userOf(E)))
    for (const Decl *Each : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each);
          Variable && Variable->hasInit() &&
          withoutCopies(Variable->getInit()) == withoutCopies(E))
        return Variable;
  return nullptr;
}

const CXXForRangeStmt *References::loopOver(const Expr *E) const {
  const auto *Loop =
      dyn_cast_or_null<CXXForRangeStmt>(Parents.lookup(userOf(E)));
  return Loop && Loop->getRangeStmt() == userOf(E) ? Loop : nullptr;
}

bool References::isLent(const Expr *E) const {
  const Stmt *Above = Parents.lookup(E);
  if (const auto *Address = dyn_cast_or_null<UnaryOperator>(Above))
    return Address->getOpcode() == UO_AddrOf;
  // A const reference or a copy would put a cast between the two.
  return isa_and_nonnull<CallExpr, CXXConstructExpr>(Above) && !callOn(E) &&
         isMutable(E);
}

} // namespace clang::nntidy::facts
