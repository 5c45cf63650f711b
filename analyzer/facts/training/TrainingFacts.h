// What becomes of the tensors, modes and optimizers in each function.
#pragma once

#include "api/Losses.h"
#include "facts/optimizers/UpdateFacts.h"
#include <set>

namespace clang::nntidy::facts {

class Program;

/// A forward pass in the wrong mode, or with a graph that nothing uses.
struct WrongPass {
  const CallExpr *Site;
  SourceLocation Via;
  /// The call that set the mode; invalid for a module that starts in it.
  SourceLocation ModeSet = {};
  /// The loop whose previous pass set the mode, if one did.
  SourceLocation Loop = {};
  /// The model is updated again later.
  bool TrainsOn = false;
  /// A part of the model has an `eval()` of its own, which `train()` would
  /// undo.
  bool HasFixedPart = false;
  /// Not all of the `forward` is visible.
  bool IsUnseen = false;
};

/// A fault at one expression, with the place that explains it.
struct Slip {
  const Expr *Site;
  SourceLocation Cause = {};
  const ValueDecl *Name = nullptr;
};

struct DoubleActivation {
  const Expr *Site;
  SourceLocation Applied;
  api::Activation Kind;
};

struct AsyncAccess {
  const Expr *Site;
  SourceLocation Copy;
  bool Writes;
};

struct TrainingFacts {
  std::vector<WrongPass> WithoutEval, WithoutTrain, WithoutGuard;
  /// Where any trace computes a tensor that is differentiated, and where it
  /// runs a model whose result outlives the trace with its graph.
  std::set<SourceLocation> Differentiated, KeptAttached;
  /// The forward passes that some trace runs for another purpose.
  std::set<SourceLocation> NotOnlyEvaluated, NotOnlyTrained;
  /// The `backward()`, and where the graph was cut.
  std::vector<Slip> BackwardWithoutGraph;
  /// The loss that is kept, the loop, and what keeps it.
  std::vector<Slip> RetainedGraphs;
  std::vector<DoubleActivation> DoubleActivations;
  /// The `from_blob()`, the use that comes too late, and the storage.
  std::vector<Slip> DanglingBlobs;
  std::vector<AsyncAccess> AsyncAccesses;

  /// Each of these is at the construction. The cause is the `backward()` that
  /// is lost, or the optimizer's step.
  std::vector<Slip> UnsteppedOptimizers, UnsteppedSchedulers, FreshOptimizers;
  /// The change to the model, and where the optimizer took its parameters.
  std::vector<Slip> StaleOptimizers;

  /// The `item()`, and the loop.
  std::vector<Slip> ItemsInLoops;
  /// The division, and the sum.
  std::vector<Slip> MeansOfMeans;
  /// The `drop_last()`, and the loop that evaluates.
  std::vector<Slip> DroppedBatches;
};

TrainingFacts analyseTraining(const Program &All);

} // namespace clang::nntidy::facts
