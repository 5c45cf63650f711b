// Runs the tracer on the functions of one translation unit.
#pragma once

#include "api/Autograd.h"
#include "facts/registry/States.h"
#include "facts/training/TrainingFacts.h"

namespace clang::nntidy::facts {

/// What a `forward` does, as far as its callers care.
struct ForwardSummary {
  api::Activation Ends = api::Activation::None;
  SourceLocation Applied;
  /// It has a guard of its own, or detaches what it returns.
  bool CutsGraph = false;
  bool Differentiates = false;
  bool SetsMode = false;
  /// Where it registers a layer that it builds on first use.
  const Expr *Registers = nullptr;
  /// Some of it is not visible, and may differentiate.
  bool IsUnseen = false;

  static ForwardSummary unseen() {
    ForwardSummary Made;
    Made.IsUnseen = true;
    return Made;
  }
};

class Analysis {
public:
  explicit Analysis(const Program &All);

  const Program &program() const { return All; }
  States &states() { return Holds; }
  TrainingFacts &facts() { return Facts; }

  /// What is assumed where a function with no visible caller starts.
  api::GradMode initialGradMode() const { return Initial; }

  /// Traces \p Definition, once, with nothing known about its arguments.
  ForwardSummary trace(const FunctionDecl *Definition);

  /// A sum that any caller differentiates needs its graph.
  void noteNeeded(const Expr *Sum) { Needed.insert(Sum->getExprLoc()); }

  /// Traces every function that no other trace has reached.
  void traceAll();

  /// What each constructor of its class leaves in the member \p Field. Empty
  /// unless that is one object, and nothing else assigns the member.
  SmallVector<std::pair<const Trace *, ObjectId>, 1>
  builtInto(const ValueDecl *Field) const;

  /// Whether the class overrides `train()`, or its constructor sets a mode.
  bool managesOwnMode(const CXXRecordDecl *Class) const;

private:
  const Program &All;
  States Holds;
  TrainingFacts Facts;
  api::GradMode Initial = api::GradMode::On;
  llvm::DenseMap<const FunctionDecl *, ForwardSummary> Summaries;
  llvm::DenseSet<SourceKey> Entered, Changed;
  llvm::DenseSet<SourceLocation> Needed;
  unsigned Depth = 0;
};

} // namespace clang::nntidy::facts
