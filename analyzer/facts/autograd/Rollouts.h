// The domain that finds a model's results being collected with graphs that no
// reader wants.
#pragma once

#include "facts/autograd/Graphs.h"

namespace clang::nntidy::facts {

class Rollouts final : public Domain {
public:
  Rollouts(Interpreter &Engine, const Graphs &Tensors, AutogradFacts &Facts)
      : Domain(Engine), Tensors(Tensors), Facts(Facts) {}

private:
  struct Entry {
    Ids Stored;
    ObjectId Result;
    WastedGraph Where;
  };

  void called(Invocation &Call) override;
  void finish(const Ids &Survivors) override;
  void collect(const Invocation &Call);

  const Graphs &Tensors;
  AutogradFacts &Facts;
  /// For each result of a model that has a graph: the call that leads to it, in
  /// each function that is running.
  llvm::DenseMap<ObjectId,
                 llvm::SmallDenseMap<const FunctionDecl *, const Expr *>>
      Calls;
  std::vector<Entry> Entries;
};

} // namespace clang::nntidy::facts
