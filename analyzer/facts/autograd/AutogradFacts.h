// What becomes of the graphs that autograd records.
#pragma once

#include "api/Losses.h"
#include <set>

namespace clang::nntidy::facts {

struct BackwardWithoutGraph {
  const Expr *Site;
  SourceLocation Cut;
  /// The value is made of indices there, and not detached.
  bool IsDiscrete;
};

/// A write in place to a leaf that requires gradients, with gradients on.
struct LeafWrite {
  SourceLocation Site, Via;
  /// Where it comes to require them.
  SourceLocation Leaf;
};

/// A tensor that is computed from a leaf, and then taken for one.
struct NonLeaf {
  SourceLocation Site, Via;
  bool IsOptimized;
  const CallExpr *Computed;
  /// That call is a conversion, which may return the leaf itself.
  bool MayBeLeaf;
  /// The conversion takes a tensor that is made with no device to one.
  bool IsMove;
};

/// The result of `grad()` where there is no gradient, in an operation.
struct MissingGradient {
  SourceLocation Site, Via;
  /// The `zero_grad()`, or else where the tensor or its module is made.
  SourceLocation Since;
  bool IsCleared;
};

/// A model's result that is stored with its graph, and only read detached.
struct WastedGraph {
  /// The call that computes it, in the function that stores it.
  SourceLocation Computed;
  SourceLocation Stored, Detached;
  const ValueDecl *Keeper;
};

/// A loss that outlives its iteration together with its graph.
struct RetainedGraph {
  const Expr *Loss;
  const ValueDecl *Keeper;
  SourceLocation Loop;
  /// If it is never differentiated, the function whose run showed that. Where a
  /// guard is missing there, the guard is the cure.
  const FunctionDecl *EvaluatedIn = nullptr;
};

struct DoubleActivation {
  const Expr *Site;
  SourceLocation Applied;
  api::Activation Kind;
};

/// What a `forward` does to the graph, as far as its callers care.
struct ForwardSummary {
  api::Activation Ends = api::Activation::None;
  SourceLocation Applied = {};
  /// It has a guard of its own, or detaches what it returns.
  bool CutsGraph = false;
  /// Where it turns all that it returns into indices, if it does.
  SourceLocation Discrete = {};
  bool Differentiates = false;
  /// Some of it is not visible, and may differentiate.
  bool IsUnseen = false;
};

struct AutogradFacts {
  std::vector<BackwardWithoutGraph> BackwardsWithoutGraph;
  std::vector<RetainedGraph> RetainedGraphs;
  std::vector<DoubleActivation> DoubleActivations;
  std::vector<LeafWrite> LeafWrites;
  std::vector<NonLeaf> NonLeaves;
  std::vector<MissingGradient> MissingGradients;
  std::vector<WastedGraph> WastedGraphs;
  /// Where any run computes a tensor that is differentiated, and where it runs
  /// a model whose result outlives the run with its graph.
  std::set<SourceLocation> Differentiated, KeptAttached;
  /// The sums that any run differentiates, and that therefore need their graph.
  std::set<SourceLocation> NeededSums;
  llvm::DenseMap<const FunctionDecl *, ForwardSummary> Summaries;
};

} // namespace clang::nntidy::facts
