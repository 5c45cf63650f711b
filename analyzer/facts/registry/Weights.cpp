#include "facts/registry/Weights.h"

#include "api/Runtime.h"
#include "facts/registry/Globs.h"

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

static std::optional<api::KeyGlob> globOf(const Interpreter &Engine,
                                          const Invocation &Call) {
  // A template's call does not have the default argument yet.
  const StringRef Key =
      Call.Arguments.size() > 1 ? Engine.text(Call, 1).value_or("") : "";
  return Key.empty() ? std::nullopt : api::KeyGlob::parse(Key);
}

/// A key that is not known may name everything.
void Weights::freeze(const Invocation &Call) {
  const std::optional<api::KeyGlob> Glob = globOf(Engine, Call);
  Ids Now = *Frozen;
  for (const ObjectId Model : Call.subject().Objects) {
    const Ids Named =
        Glob ? partsCoveredBy(*Glob, Model, Memory, Modules, Now) : Ids{Model};
    if (!Named.empty() && Named != Ids{Model})
      unite(PartlyFrozen, Model);
    unite(Now, Named);
  }
  Frozen.set(Now);
}

/// Any key names some parameter, so the model is no longer frozen as a whole.
void Weights::unfreeze(const Invocation &Call) {
  const bool HasKey = Call.Written.size() > 1 &&
                      !Call.Written[1]->isDefaultArgument() &&
                      Engine.text(Call, 1) != "";
  const std::optional<api::KeyGlob> Glob = globOf(Engine, Call);
  for (const ObjectId Model : Call.subject().Objects) {
    const Split Parts = HasKey ? splitBy(Glob, Model, Engine, Memory, Modules)
                               : Split{.Named = {Model}};
    Ids Still = *Frozen;
    for (const ObjectId Part : Parts.Rest)
      if (isFrozen(Part))
        unite(Still, Part);
    llvm::erase_if(Still, [&](ObjectId Id) { return isIn(Id, Parts.Named); });
    Frozen.set(Still);
    thaw(unionOf(Parts.Named, {Model}));
  }
}

void Weights::called(Invocation &Call) {
  const RuntimeCall Does = api::runtimeCallOf(Call.Syntax);
  if (Call.How == Operation::RequireGradients)
    requireGradients(Call);
  else if (Call.How == Operation::Load)
    Loaded.set(unionOf(*Loaded, Call.argumentObjects()));
  else if (Does == RuntimeCall::Freeze)
    freeze(Call);
  else if (Does == RuntimeCall::Unfreeze)
    unfreeze(Call);
  else if (Does == RuntimeCall::Adopt)
    for (const ObjectId Average : Call.Receiver.Objects)
      Loaded.set(unionOf(*Loaded, Memory.object(Average).Captured));
  else if (Does == RuntimeCall::Enlist)
    unite(Enlisted, Call.argumentObjects());
  else if (Does == RuntimeCall::Restore)
    Loaded.set(unionOf(*Loaded, Enlisted));
}

void Weights::describe(ObjectId Id, raw_ostream &Out) {
  Out << (isFrozen(Id) ? ", frozen" : "") << (isLoaded(Id) ? ", loaded" : "");
}

} // namespace clang::nntidy::facts
