// The domain that follows each optimizer and scheduler from its construction to
// its steps.
#pragma once

#include "facts/autograd/Graphs.h"
#include "facts/optimizers/Options.h"

namespace clang::nntidy::facts {

/// The tensors that \p Optimizers were built from.
Ids parametersOf(const Heap &Memory, const Ids &Optimizers);

/// The modules that \p Parameters were taken from.
Ids ownersOf(const Heap &Memory, const Ids &Parameters);

/// One step of an optimizer.
struct Update {
  /// The modules whose parameters it updates, if those are known.
  std::optional<Ids> Owners;
  /// `fit` gives it the gradients of one step function, and then clears them.
  bool IsByFit = false;
};

class Optimizers final : public Domain {
public:
  Optimizers(Interpreter &Engine, const Registry &Modules,
             const Weights &Frozen, const Forwards &Runs, const Graphs &Tensors,
             const OptimizerOptions &Options, OptimizerFacts &Facts)
      : Domain(Engine), Modules(Modules), Frozen(Frozen), Runs(Runs),
        Tensors(Tensors), Options(Options), Facts(Facts),
        Grown(Engine.paths(), unionOf) {}

  /// Those of the run so far, on all paths.
  ArrayRef<Update> updates() const { return Updates; }

  /// Whether a loop or its inner loops may differentiate or step.
  bool mayUpdateIn(LoopId Id) const {
    return Updating.contains(Id) || Tensors.differentiatesIn(Id);
  }
  /// Whether it steps outside its inner loops.
  bool stepsIn(LoopId Id) const { return Stepping.contains(Id); }

private:
  /// An optimizer or a scheduler that the run builds.
  struct Life : Built {
    bool IsScheduler;
    /// It has state, and is built in every iteration of this loop.
    LoopId RebuiltIn = 0;
    SmallVector<LoopId, 1> ClearedIn = {};
    /// A `backward()` that is meant for it: in a loop, or after it is cleared.
    SourceLocation Backward = {};
    /// Code that is not followed may step it, or the program may do so by hand.
    bool Escaped = false, GradientsRead = false;
    bool IsSwitchedOff = false;
  };

  struct Step {
    const Expr *Site;
    LoopId In;
  };

  /// A module gains parameters.
  struct Growth {
    const Expr *Site;
    ObjectId Module;
    Ids Added;
    /// Lists of parameters before this one lack them.
    ObjectId FirstLaterObject;
  };

  // Optimizers.cpp
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void declared(const VarDecl *Variable, CellId Id) override;
  void unseen(const UnseenCode &Unseen) override;
  void skipped(const Stmt *Branch, const Expr *Test) override;
  void finish(const Ids &Survivors) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  bool isRebuiltForSameModel(const Creation &New) const;
  void step(const Invocation &Call);
  void clear(const Invocation &Call);
  void escape(const Ids &Objects);
  void judgeUnstepped(ObjectId Id, const Life &Each);

  // Growth.cpp
  void grow(const Expr *Site, const Ids &Owners, const Ids &Added);
  void growOnFirstUse();
  void findStale(const Ids &Stepped);

  const Registry &Modules;
  const Weights &Frozen;
  const Forwards &Runs;
  const Graphs &Tensors;
  const OptimizerOptions &Options;
  OptimizerFacts &Facts;

  llvm::MapVector<ObjectId, Life> Lives;
  llvm::MapVector<ObjectId, SmallVector<Step, 1>> Steps;
  std::vector<Update> Updates;
  llvm::DenseSet<LoopId> Updating, Stepping;
  std::vector<Growth> Growths;
  /// Those that happened on a path that leads here.
  PathValue<Ids> Grown;
  llvm::DenseSet<ObjectId> HaveRun;
};

} // namespace clang::nntidy::facts
