// The domain that follows loaders which drop their last batch.
#pragma once

#include "facts/advice/AdviceFacts.h"
#include "facts/optimizers/Optimizers.h"

namespace clang::nntidy::facts {

class Loaders final : public Domain {
public:
  Loaders(Interpreter &Engine, const Forwards &Runs, const Optimizers &Steps,
          AdviceFacts &Facts)
      : Domain(Engine), Runs(Runs), Steps(Steps), Facts(Facts) {}

private:
  struct Loader {
    const Expr *Option;
    SmallVector<LoopId, 1> Loops = {};
    /// Where the runtime evaluates with it.
    const Expr *Evaluation = nullptr;
    /// The runtime, or code that is not visible, may train with it.
    bool MayTrain = false;
  };

  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &Unseen) override;
  void iterating(const CXXForRangeStmt *Site, Value &Elements) override;
  void finish(const Ids &Survivors) override;
  void inherit(const Ids &From, Value &Made, bool IsLoader);
  void forEach(const Ids &Objects, llvm::function_ref<void(Loader &)> Visit);

  const Forwards &Runs;
  const Optimizers &Steps;
  AdviceFacts &Facts;
  /// Options that drop the last batch, with the expression that says so.
  llvm::DenseMap<ObjectId, const Expr *> Dropping;
  llvm::MapVector<ObjectId, Loader> All;
  llvm::DenseSet<LoopId> RunModels;
};

} // namespace clang::nntidy::facts
