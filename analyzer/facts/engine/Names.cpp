// What only the order of the calls shows: a name that is taken, a holder that
// is still empty, a collection that `reset()` makes longer.
#include "facts/engine/Interpreter.h"

#include "facts/Syntax.h"

namespace clang::nntidy::facts {

/// A cell that holds, for each path, the registration of \p Key or an empty
/// object.
CellId Interpreter::registrationsOf(ObjectId Owner, StringRef Key) {
  const auto [Entry, IsNew] = NameCells.try_emplace({Owner, Key});
  if (IsNew)
    Entry->second = Memory.addCell(nullptr, std::nullopt,
                                   {Memory.add({Sort::Options, Birth::Empty})});
  return Entry->second;
}

void Interpreter::claimName(Registration &Call, bool OnElement) {
  if (!Call.Key || Call.Owners.size() != 1 || OnElement ||
      Call.How == api::Operation::ReplaceModule)
    return;
  const ObjectId Owner = Call.Owners.front();
  const CellId Name = registrationsOf(Owner, *Call.Key);
  const Ids Paths = Memory.load(Name);
  const auto IsTaken = [&](ObjectId Id) { return Memory.object(Id).Site; };
  // Two conditions may exclude each other, unless the second is no condition.
  const auto *Taken = llvm::find_if(Paths, IsTaken);
  if (Taken != Paths.end() && !Memory.object(Owner).IsElement &&
      (llvm::all_of(Paths, IsTaken) ||
       (Conditions == 0 && Repetitions.empty() &&
        llvm::all_of(Frames,
                     [](const Frame *F) { return F->Return.Paths.empty(); }))))
    Call.Earlier = Memory.object(*Taken).Site;
  if (isInEveryPass() && !Repetitions.back().ReleasesNames &&
      Owner < Repetitions.back().FirstObject && !Memory.object(Owner).IsElement)
    Call.RepeatedBy = Repetitions.back().Site;
  Memory.store(
      Name,
      {Call.Site,
       {Memory.add({Sort::Options, Birth::Built, nullptr, Call.Site})}},
      Heap::Update::Replace);
}

/// A name that is not a constant may be any of the owner's.
void Interpreter::releaseNames(const Ids &Owners) {
  for (auto Entry = NameCells.begin(); Entry != NameCells.end();)
    Entry = llvm::binary_search(Owners, Entry->first.first)
                ? NameCells.erase(Entry)
                : std::next(Entry);
  for (Registration &Call : Result.Registrations)
    if (intersect(Call.Owners, Owners))
      Call.RepeatedBy = nullptr;
  for (Repetition &Each : Repetitions)
    Each.ReleasesNames = true;
}

void Interpreter::noteIfEmpty(const Expr *Holder, const Value &Held,
                              const Expr *Site, bool Registers) {
  const Expr *Named = api::unwrap(Holder);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Named);
      Copy && Copy->getNumArgs() == 1)
    Named = Copy->getArg(0);
  const ValueDecl *Name = declarationIn(Named);
  // An earlier pass of a loop may have filled it.
  if (Name && !isa<ParmVarDecl>(Name) && !Held.Objects.empty() &&
      (Repetitions.empty() || isInEveryPass()) &&
      api::kindOf(Name->getType()) == api::TypeKind::Handle &&
      llvm::all_of(Held.Objects, [&](ObjectId Id) {
        const Object &Each = Memory.object(Id);
        return Each.Origin == Birth::Empty && Each.Kind == Sort::Module &&
               !Each.Escaped;
      }))
    Result.EmptyUses.push_back({Name, Site, Registers});
}

/// \p Site is null for a write that starts the collection anew.
void Interpreter::noteGrowth(const Value &Collection, const Expr *Site) {
  if (!Memory.InReset)
    return;
  for (const CellId Id : Collection.Cells)
    if (const auto [Entry, IsNew] = Result.GrownInReset.insert({Id, Site});
        !Site)
      Entry->second = nullptr;
}

} // namespace clang::nntidy::facts
