// Models that gain parameters after an optimizer has taken theirs.
#include "facts/optimizers/Optimizers.h"

namespace clang::nntidy::facts {

void Optimizers::grow(const Expr *Site, const Ids &Owners, const Ids &Added) {
  if (Owners.size() != 1 ||
      (!Added.empty() && llvm::none_of(Added, [&](ObjectId Id) {
        return Memory.object(Id).Origin == Birth::Built &&
               !Modules[Id].has(Trait::Fixed) &&
               api::has(Runs.stateOf(Id), api::State::Parameters);
      })))
    return;
  if (api::isForward(State.Root) &&
      Memory.object(Owners.front()).Origin == Birth::Existing)
    Facts.LateRegistrations[State.Root] = Site;
  // No list of its parameters can exist yet.
  if (isa_and_nonnull<CXXConstructorDecl>(Engine.function()) && Lives.empty())
    return;
  Grown.set(unionOf(*Grown, {static_cast<unsigned>(Growths.size())}));
  Growths.push_back({Site, Owners.front(), Added, Memory.objectCount()});
}

void Optimizers::growOnFirstUse() {
  const Forward &Running = Runs.current();
  if (const Expr *Site = Facts.LateRegistrations.lookup(Running.Definition))
    if (const ObjectId Module = Running.Modules.front();
        Memory.object(Module).Origin == Birth::Built &&
        HaveRun.insert(Module).second)
      grow(Site, {Module}, {});
}

void Optimizers::findStale(const Ids &Stepped) {
  if (llvm::any_of(Stepped, [&](ObjectId Id) {
        const auto *Known = Lives.find(Id);
        return Known != Lives.end() && Known->second.Escaped;
      }))
    return;
  const Ids Lists = parametersOf(Memory, Stepped);
  for (const unsigned Index : *Grown) {
    const Growth &Change = Growths[Index];
    const auto Covers = [&](ObjectId List) {
      return llvm::any_of(Memory.object(List).PartOf, [&](ObjectId Owner) {
        return Modules.isWithin(Change.Module, Owner);
      });
    };
    const auto *Old = llvm::find_if(Lists, [&](ObjectId List) {
      return List < Change.FirstLaterObject && Covers(List);
    });
    const auto HasNew = [&](ObjectId List) {
      return (List >= Change.FirstLaterObject &&
              (Covers(List) || Modules.isWithin(List, Change.Module))) ||
             llvm::any_of(Change.Added, [&](ObjectId Added) {
               return Modules.isWithin(List, Added);
             });
    };
    if (Old != Lists.end() && Memory.object(*Old).Site &&
        llvm::none_of(Lives,
                      [&](const auto &Other) {
                        return llvm::any_of(parametersOf(Memory, {Other.first}),
                                            HasNew);
                      }) &&
        llvm::none_of(Change.Added,
                      [&](ObjectId Added) { return Frozen.isFrozen(Added); }))
      Facts.StaleOptimizers.push_back(
          {Change.Site, Memory.object(*Old).Site->getExprLoc()});
  }
}

} // namespace clang::nntidy::facts
