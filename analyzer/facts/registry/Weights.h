// The domain that knows which modules are frozen, and which have been loaded.
#pragma once

#include "facts/registry/Registry.h"

namespace clang::nntidy::facts {

/// Both answers hold on some path that leads here.
class Weights final : public Domain {
public:
  Weights(Interpreter &Engine, const Registry &Modules)
      : Domain(Engine), Modules(Modules), Frozen(Engine.paths(), unionOf),
        Loaded(Engine.paths(), unionOf) {}

  bool isFrozen(ObjectId Module) const { return isIn(Module, *Frozen); }
  bool isAnyFrozen() const { return !(*Frozen).empty(); }
  /// On any path so far.
  bool hasPartFrozenByKey(ObjectId Module) const {
    return llvm::binary_search(PartlyFrozen, Module);
  }
  /// Optimizers are loaded too.
  bool isLoaded(ObjectId Id) const { return isIn(Id, *Loaded); }

private:
  void constructed(Creation &New) override;
  void called(Invocation &Call) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  void requireGradients(const Invocation &Call);
  void thaw(const Ids &Objects);
  void freeze(const Invocation &Call);
  void unfreeze(const Invocation &Call);
  bool isIn(ObjectId Part, const Ids &Wholes) const;

  const Registry &Modules;
  PathValue<Ids> Frozen, Loaded;
  /// The parts of every checkpoint.
  Ids Enlisted;
  Ids PartlyFrozen;
};

} // namespace clang::nntidy::facts
