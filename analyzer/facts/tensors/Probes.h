// Small domains with which an exact run is steered, or watched.
#pragma once

#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

/// The domain that gives one parameter a value.
class Supposition final : public Domain {
public:
  Supposition(Interpreter &Engine, const ParmVarDecl *Flag, bool IsSet)
      : Domain(Engine), Flag(Flag), IsSet(IsSet) {}

private:
  void declared(const VarDecl *Variable, CellId Id) override {
    if (Variable == Flag)
      Engine.overwrite({{}, {Id}}, {.Term = Engine.terms().integer(IsSet)},
                       nullptr);
  }

  const ParmVarDecl *Flag;
  bool IsSet;
};

/// The domain that lists the methods which run on an object that was built.
class Receivers final : public Domain {
public:
  Receivers(Interpreter &Engine, llvm::DenseSet<SourceKey> &Found)
      : Domain(Engine), Found(Found) {}

private:
  void entered() override {
    if (const Ids &Self = Engine.frames().back()->Self;
        Engine.function() && Self.size() == 1 &&
        Memory.object(Self.front()).Origin == Birth::Built)
      Found.insert(keyOf(Engine.function()));
  }

  llvm::DenseSet<SourceKey> &Found;
};

} // namespace clang::nntidy::facts
