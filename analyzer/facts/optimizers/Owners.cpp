// Finds what an optimizer is built from.
#include "facts/optimizers/PlaceResolver.h"

#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

std::pair<QualType, SmallVector<const Expr *, 4>>
PlaceResolver::constructionIn(const Expr *E) const {
  E = stripCopies(E);
  if (const auto *New = dyn_cast<CXXNewExpr>(E); New && New->getInitializer())
    return constructionIn(New->getInitializer());
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(E)) {
    if (api::kindOf(E->getType()) == TypeKind::Handle &&
        !api::isHolder(E->getType()))
      return {};
    return {api::pointee(E->getType()),
            llvm::to_vector_of<const Expr *, 4>(Construction->arguments())};
  }
  const std::optional<api::Call> C = api::asCall(E);
  if (!C || (api::operationOf(*C) != Operation::Make &&
             api::operationOf(*C) != Operation::Emplace))
    return {};
  const api::Forwarding Made = api::forwardingOf(*C);
  return {Made.Type, llvm::to_vector<4>(Made.Arguments)};
}

/// Whether \p E names a tensor that is no module's: a local one made from
/// nothing, or a member of a class that is not a module.
bool PlaceResolver::isFreeTensor(const Expr *E) const {
  if (api::kindOf(E->getType()) != TypeKind::Tensor)
    return false;
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isa<CXXThisExpr>(api::unwrap(Member->getBase())) &&
           !api::isModule(
               api::classOf(api::pointee(Member->getBase()->getType())));
  const Expr *Value = onlyValueOf(E);
  bool FromNothing = Value != nullptr;
  forEachStatement(Value, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      FromNothing &= !Code.isUsers(Name->getDecl()) ||
                     Name->getType()->isScalarType() ||
                     api::kindOf(Name->getType()) == TypeKind::Placement;
    FromNothing &= !isa<CXXThisExpr>(S);
  });
  return FromNothing;
}

SmallVector<Place, 1> PlaceResolver::ownersFromFactory(const Expr *E) const {
  const std::optional<api::Call> C = api::asCall(stripCopies(E));
  if (!C || C->Receiver)
    return {};
  SmallVector<const Expr *, 1> Lists;
  llvm::copy_if(C->Arguments, std::back_inserter(Lists),
                [](const Expr *Argument) {
                  return llvm::any_of(
                      api::leavesOf(Argument->getType()), [](QualType Leaf) {
                        return api::kindOf(Leaf) == TypeKind::Tensor ||
                               api::kindOf(Leaf) == TypeKind::Module;
                      });
                });
  return Lists.size() == 1 ? ownersOf(Lists.front()) : SmallVector<Place, 1>();
}

SmallVector<Place, 1> PlaceResolver::ownersOf(const Expr *E) const {
  SmallVector<Place, 1> Owners;
  SmallVector<const Expr *, 4> Pending{E};
  for (unsigned Steps = 0; !Pending.empty(); ++Steps) {
    const Expr *Next = stripCopies(Pending.pop_back_val());
    const std::optional<api::Call> C = api::asCall(Next);
    if (Steps > 4 * MaxDepth)
      return {};
    if (isa<CXXDefaultArgExpr>(Next) ||
        api::kindOf(Next->getType()) == TypeKind::Options)
      continue;
    if (C && api::operationOf(*C) == Operation::ListParameters) {
      Owners.push_back(C->Receiver ? resolve(C->Receiver) : Place());
      if (!Owners.back().isKnown())
        return {};
    } else if (isFreeTensor(Next)) {
      Owners.push_back(resolve(Next));
    } else if (const Expr *Value = onlyValueOf(Next)) {
      Pending.push_back(Value);
    } else if (isa<CXXConstructExpr, InitListExpr>(Next)) {
      for (const Stmt *Child : Next->children())
        if (const auto *Part = cast<Expr>(Child); !Part->isDefaultArgument())
          Pending.push_back(Part);
    } else if (!C || api::operationOf(*C) != Operation::Make) {
      return {};
    }
  }
  return Owners;
}

bool PlaceResolver::mayListParameters(const Expr *E) const {
  const SmallVector<QualType, 2> Parts = api::partsOf(E->getType());
  if (Parts.size() != 1 || api::kindOf(Parts.front()) != TypeKind::Tensor)
    return false;
  // A member or a parameter may hold anything.
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(variableNamedBy(stripCopies(E)));
  if (Variable ? !Variable->isLocalVarDecl() || Optimized.contains(Variable)
               : stripCopies(E)->isGLValue())
    return true;
  return !ownersOf(E).empty();
}

} // namespace clang::nntidy::facts
