// The domain that knows which tensors are certain to have no gradient.
#pragma once

#include "facts/autograd/Leaves.h"

namespace clang::nntidy::facts {

class Vacancies final : public Domain {
public:
  Vacancies(Interpreter &Engine, const Registry &Modules, const Graphs &Tensors,
            const Leaves &Known, AutogradFacts &Facts);

private:
  /// Since when a leaf, or all the parameters of a module, have no gradient.
  struct Vacancy {
    ObjectId Of;
    const Expr *Site;
    bool IsCleared;
    LoopId In;
  };

  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &) override { Open.set({}); }
  void add(const Ids &Objects, const Expr *Site, bool IsCleared);
  void clear(const Invocation &Call);
  void read(const Invocation &Call);
  void use(const api::Call &C, const Expr *Written, const Value &Operand);

  const Registry &Modules;
  const Graphs &Tensors;
  const Leaves &Known;
  AutogradFacts &Facts;

  std::vector<Vacancy> All;
  /// Those of them that hold on every path.
  PathValue<Ids> Open;
  /// The results of `grad()` that are undefined.
  llvm::DenseMap<ObjectId, unsigned> Undefined;
  /// The code asks whether a gradient is defined, and so expects it not to be.
  bool IsCareful = false;
};

} // namespace clang::nntidy::facts
