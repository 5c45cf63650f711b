// What becomes of the graphs that autograd records.
#pragma once

#include "api/Losses.h"
#include <set>

namespace clang::nntidy::facts {

struct BackwardWithoutGraph {
  const Expr *Site;
  SourceLocation Cut;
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
  bool Differentiates = false;
  /// Some of it is not visible, and may differentiate.
  bool IsUnseen = false;
};

struct AutogradFacts {
  std::vector<BackwardWithoutGraph> BackwardsWithoutGraph;
  std::vector<RetainedGraph> RetainedGraphs;
  std::vector<DoubleActivation> DoubleActivations;
  /// Where any run computes a tensor that is differentiated, and where it runs
  /// a model whose result outlives the run with its graph.
  std::set<SourceLocation> Differentiated, KeptAttached;
  /// The sums that any run differentiates, and that therefore need their graph.
  std::set<SourceLocation> NeededSums;
  llvm::DenseMap<const FunctionDecl *, ForwardSummary> Summaries;
};

} // namespace clang::nntidy::facts
