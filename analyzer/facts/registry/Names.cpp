// What only the order of the calls shows: a name that is taken, a holder that
// is still empty, a collection that `reset()` makes longer.
#include "facts/registry/Registry.h"

#include "facts/Syntax.h"

namespace clang::nntidy::facts {

Registry::Earlier Registry::Earlier::join(const Earlier &A, const Earlier &B) {
  return {A.Site ? A.Site : B.Site, A.OnEveryPath && B.OnEveryPath};
}

Answer Registry::Earlier::hasRun() const {
  if (!Site)
    return Answer::No;
  return OnEveryPath ? Answer::Yes : Answer::Unknown;
}

void Registry::claimName(Registration &Call, bool OnElement) {
  if (!Call.Key || Call.Owners.size() != 1 || OnElement ||
      Call.How == api::Operation::ReplaceModule)
    return;
  const ObjectId Owner = Call.Owners.front();
  if (Memory.object(Owner).IsElement)
    return;
  const std::tuple Name(Owner, Releases.lookup(Owner), *Call.Key);
  // Two conditions may exclude each other, unless the second is no condition.
  if (Names[Name].OnEveryPath || Engine.isOnEveryPath())
    Call.Earlier = Names[Name].Site;
  if (Engine.isInEveryIteration() && !ReleasingLoops.contains(Engine.loop()) &&
      Owner < Engine.iteration()->FirstObject)
    Call.RepeatedBy = Engine.iteration()->Site;
  Names.set(Name, {Call.Site, /*OnEveryPath=*/true});
}

/// A loop whose end no path reaches repeats nothing.
void Registry::endIteration() {
  if (!Engine.isReachable())
    for (Registration &Call : Log.Registrations)
      if (Call.RepeatedBy == Engine.iteration()->Site)
        Call.RepeatedBy = nullptr;
}

/// A name that is not a constant may be any of the owner's.
void Registry::releaseNames(const Ids &Owners) {
  for (const ObjectId Owner : Owners)
    ++Releases[Owner];
  for (Registration &Call : Log.Registrations)
    if (intersect(Call.Owners, Owners))
      Call.RepeatedBy = nullptr;
  State.markLoops(Engine.loop(), ReleasingLoops);
}

void Registry::noteIfEmpty(const Expr *Holder, const Value &Held,
                           const Expr *Site, bool Registers) {
  const Expr *Named = api::unwrap(Holder);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Named);
      Copy && Copy->getNumArgs() == 1)
    Named = Copy->getArg(0);
  const ValueDecl *Name = declarationIn(Named);
  // An earlier iteration may have filled it.
  if (Name && !isa<ParmVarDecl>(Name) && !Held.Objects.empty() &&
      (!Engine.iteration() || Engine.isInEveryIteration()) &&
      api::kindOf(Name->getType()) == api::TypeKind::Handle &&
      llvm::all_of(Held.Objects, [&](ObjectId Id) {
        const Object &Each = Memory.object(Id);
        return Each.Origin == Birth::Empty && Each.Kind == Sort::Module &&
               !Each.Escaped;
      }))
    Log.EmptyUses.push_back({Name, Site, Registers});
}

void Registry::noteAddition(const Invocation &Call) {
  if (Call.Arguments.empty())
    return;
  const Value &Added = Call.Arguments.back();
  noteIfEmpty(Call.Written.back(), Added, Call.site(), /*Registers=*/true);
  Registration New{Call.How,     Call.site(),   Call.Receiver.Objects,
                   std::nullopt, Added.Objects, Call.Receiver.Cells};
  New.IsConditional = Engine.isConditional();
  // The loop changes neither the variable of the layer nor the container's.
  const auto IsFixed = [&](const Value &Each) {
    return Each.Objects.size() == 1 && Each.Cells.size() == 1 &&
           !Each.IsElement &&
           Each.Objects.front() < Engine.iteration()->FirstObject &&
           Memory.object(Each.Objects.front()).Origin == Birth::Built &&
           !Memory.object(Each.Objects.front()).IsCollected;
  };
  if (Engine.isInEveryIteration() && IsFixed(Added) && IsFixed(Call.Receiver) &&
      !anyCall(Engine.iteration()->Site, [&](const api::Call &C) {
        return C.Operator == OO_Equal && api::isHolder(C.Receiver->getType());
      }))
    New.RepeatedBy = Engine.iteration()->Site;
  Log.Additions.push_back(std::move(New));
}

/// \p Site is null for a write that starts the collection anew.
void Registry::noteGrowth(const Value &Collection, const Expr *Site) {
  if (!Phases.back().InReset) {
    if (Site && !IsConstructed)
      Log.GrownOutsideReset.insert(Site);
    return;
  }
  for (const CellId Id : Collection.Cells)
    if (const auto [Entry, IsNew] = Log.GrownInReset.insert({Id, Site}); !Site)
      Entry->second = nullptr;
}

} // namespace clang::nntidy::facts
