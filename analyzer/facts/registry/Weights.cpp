#include "facts/registry/Weights.h"

#include "api/Runtime.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::RuntimeCall;

bool Weights::isIn(ObjectId Part, const Ids &Wholes) const {
  return llvm::any_of(
      Wholes, [&](ObjectId Whole) { return Modules.isWithin(Part, Whole); });
}

void Weights::constructed(Creation &New) {
  if (api::runtimePartOf(New.Type) == api::RuntimePart::Checkpoint)
    unite(Enlisted, New.objects());
}

void Weights::thaw(const Ids &Objects) {
  Ids Still = *Frozen;
  llvm::erase_if(Still, [&](ObjectId Module) {
    return llvm::any_of(
        Objects, [&](ObjectId Id) { return Modules.isWithin(Id, Module); });
  });
  Frozen.set(Still);
}

/// Only a loop over all of `parameters()` freezes a module; any thaws it.
void Weights::requireGradients(const Invocation &Call) {
  for (const ObjectId Id : Memory.only(Sort::Tensor, Call.subject().Objects)) {
    const Object &Listed = Memory.object(Id);
    if (Listed.Origin != Birth::Existing || !Listed.Site)
      continue;
    if (Engine.flag(Call, api::flagOf(Call.Syntax)) == true)
      thaw({Id});
    else if (!Engine.iteration() || Engine.isInEveryIteration())
      Frozen.set(unionOf(*Frozen, Listed.PartOf));
  }
}

void Weights::called(Invocation &Call) {
  const RuntimeCall Does = api::runtimeCallOf(Call.Syntax);
  if (Call.How == Operation::RequireGradients)
    requireGradients(Call);
  else if (Call.How == Operation::Load)
    Loaded.set(unionOf(*Loaded, Call.argumentObjects()));
  else if (Does == RuntimeCall::Freeze)
    Frozen.set(unionOf(*Frozen, Call.subject().Objects));
  else if (Does == RuntimeCall::Unfreeze)
    thaw(Call.subject().Objects);
  else if (Does == RuntimeCall::Enlist)
    unite(Enlisted, Call.argumentObjects());
  else if (Does == RuntimeCall::Restore)
    Loaded.set(unionOf(*Loaded, Enlisted));
}

void Weights::describe(ObjectId Id, raw_ostream &Out) {
  Out << (isFrozen(Id) ? ", frozen" : "") << (isLoaded(Id) ? ", loaded" : "");
}

} // namespace clang::nntidy::facts
