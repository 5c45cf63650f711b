#include "facts/optimizers/Place.h"

#include "api/Types.h"

namespace clang::nntidy::facts {

using api::TypeKind;

bool Place::isPrefixOf(const Place &Other) const {
  return isKnown() && From == Other.From && Root == Other.Root &&
         Path.size() <= Other.Path.size() &&
         std::equal(Path.begin(), Path.end(), Other.Path.begin());
}

bool Place::operator==(const Place &Other) const {
  return isPrefixOf(Other) && Path.size() == Other.Path.size();
}

const ValueDecl *Place::name() const {
  for (const Step &Each : llvm::reverse(Path))
    if (Each.Member)
      return Each.Member;
  return Root;
}

QualType Place::type() const {
  const ValueDecl *Last = Path.empty() ? Root : Path.back().Member;
  return Last ? api::pointee(Last->getType()) : QualType();
}

static bool isIndirect(const Place &P) {
  return llvm::any_of(P.Path, [](const Place::Step &Each) {
    return !Each.Member ||
           api::kindOf(Each.Member->getType()) == TypeKind::Handle ||
           Each.Member->getType()->isReferenceType() ||
           Each.Member->getType()->isPointerType();
  });
}

bool mayAlias(const Place &A, const Place &B) {
  if (A.Null || B.Null)
    return false;
  if (!A.isKnown() || !B.isKnown() || A.Vague || B.Vague || A.isPrefixOf(B) ||
      B.isPrefixOf(A))
    return true;
  const bool Siblings =
      A.From == B.From && A.Root == B.Root && A.Path.size() == B.Path.size() &&
      std::equal(A.Path.begin(), A.Path.end() - 1, B.Path.begin()) &&
      !A.Path.back().Varies && !B.Path.back().Varies;
  return !Siblings && (isIndirect(A) || isIndirect(B));
}

Place substitute(const Place &Inner, const FunctionDecl *Callee,
                 const Place &Receiver, ArrayRef<Place> Arguments) {
  const Place *Outer = nullptr;
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  // A lambda's `this` is that of the function around it.
  if (Inner.From == Place::Start::This &&
      !(Method && Method->getParent()->isLambda()))
    Outer = &Receiver;
  if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Inner.Root);
      Parameter && Parameter->getDeclContext() == Callee &&
      Parameter->getFunctionScopeIndex() < Arguments.size())
    Outer = &Arguments[Parameter->getFunctionScopeIndex()];
  if (!Outer)
    return Inner;
  Place Result = *Outer;
  Result.Path.append(Inner.Path);
  Result.Vague |= Inner.Vague;
  // A call on a list that the callee walks would otherwise grow without end.
  constexpr size_t MaxLength = 24;
  if (Result.Path.size() > MaxLength)
    return {};
  return Result;
}

} // namespace clang::nntidy::facts
