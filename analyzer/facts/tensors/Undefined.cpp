#include "facts/tensors/Undefined.h"

#include "api/tensors/Wrappers.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

void Undefined::constructed(Creation &New) {
  if (New.Arguments.empty() && api::kindOf(New.Type) == api::TypeKind::Tensor)
    for (const ObjectId Id : New.Result.Objects)
      Origins[Id] = {New.Site ? New.Site->getExprLoc() : SourceLocation(),
                     State.Tests.here(), Engine.guesses()};
}

void Undefined::stored(const Store &Change) {
  if (Change.Objects.size() != 1 || Change.Target.Cells.size() != 1)
    return;
  const auto Found = Origins.find(Change.Objects.front());
  const auto *Field = dyn_cast_or_null<FieldDecl>(
      Memory.cell(Change.Target.Cells.front()).Declaration);
  if (Found == Origins.end() || !Field)
    return;
  Found->second.Member = Field;
  if (Found->second.Site.isInvalid())
    Found->second.Site = Field->getLocation();
}

/// A class that is run on its own has users that are not visible.
bool Undefined::mayBeSetElsewhere(const FieldDecl *Field) const {
  const References &Names = Code.references();
  return Field && State.Class &&
         (Field->getAccess() != AS_private ||
          llvm::any_of(Names.to(Field), [&](const References::Reference &Each) {
            return Names.isLent(Each.Site) ||
                   (isa_and_nonnull<ReturnStmt>(Names.userOf(Each.Site)) &&
                    api::mayWriteThrough(Each.In->getReturnType()));
          }));
}

/// A library or a recursion may run a lambda where the run does not follow.
static bool isSetInLambda(const UserCode &Code, const Expr *Tensor) {
  const ValueDecl *Name = declarationIn(withoutCopies(Tensor));
  return Name &&
         llvm::any_of(Code.references().to(Name),
                      [&](const References::Reference &Each) {
                        const auto *Use = dyn_cast<DeclRefExpr>(Each.Site);
                        return Use &&
                               Use->refersToEnclosingVariableOrCapture() &&
                               Code.references()
                                       .callOn(Use)
                                       .value_or(api::Call())
                                       .Operator == OO_Equal;
                      });
}

void Undefined::check(const api::Call &C, const Expr *Written,
                      const Value &Tensor) {
  if (Tensor.Objects.empty() ||
      !llvm::all_of(Tensor.Objects,
                    [&](ObjectId Id) {
                      return Origins.contains(Id) && !Memory.object(Id).Escaped;
                    }) ||
      !api::needsDefined(C, Written) || isSetInLambda(Code, Written))
    return;
  const Origin From = Origins[Tensor.Objects.front()];
  // A test that is not decided may fail for as long as the tensor has no value.
  // A caller's cannot be meant for a member that never gets one.
  const bool IsFinal =
      From.Member &&
      llvm::none_of(Code.references().to(From.Member),
                    [&](const References::Reference &Each) {
                      return !isa<CXXConstructorDecl>(Each.In) &&
                             (Code.references().isLent(Each.Site) ||
                              Code.references()
                                      .callOn(Each.Site)
                                      .value_or(api::Call())
                                      .Operator == OO_Equal);
                    });
  const Ids Before =
      State.Tests.holdingAt(IsFinal ? Entries.back() : From.Tests);
  if (!Engine.isReachable() || Engine.isTried() || Integers.mayBeGuarded() ||
      mayBeSetElsewhere(From.Member) || Engine.guesses() > From.Guesses ||
      !std::ranges::includes(Before, State.Tests.holdingAt(State.Tests.here())))
    return;
  Reports.Found.UndefinedUses.push_back(
      {Reports.here(Written->getExprLoc()), Written, From.Site});
}

void Undefined::calling(Invocation &Call) {
  if (Origins.empty() || Call.Through == Invocation::Users)
    return;
  if (Call.Syntax.Receiver)
    check(Call.Syntax, Call.Syntax.Receiver, Call.Receiver);
  for (const auto &[Written, Argument] :
       llvm::zip(Call.Written, Call.Arguments))
    check(Call.Syntax, Written, Argument);
}

} // namespace clang::nntidy::facts
