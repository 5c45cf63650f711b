// Optimizers, schedulers and options that are made in vain.
#pragma once

#include "clang/AST/Expr.h"

namespace clang::nntidy::facts {

/// The construction of an optimizer or a scheduler.
struct Built {
  const Expr *Site;
  /// The first variable that holds it; may be null.
  const ValueDecl *Name;
};

struct UnsteppedOptimizer : Built {
  SourceLocation Backward;
  bool IsClearedInLoop = false;
};

struct UnsteppedScheduler : Built {
  SourceLocation OptimizerStep;
};

/// One with state that is built anew for each step.
struct FreshOptimizer : Built {
  SourceLocation OnlyStep;
};

/// A model gains parameters after its optimizer has taken them.
struct StaleOptimizer {
  const Expr *Change;
  SourceLocation Taken;
};

/// An option that is set and never takes effect.
struct LostOption {
  enum class Cause {
    OnCopy, ///< `Other` is where the copy is made.
    OnDefaults,
    Replaced, ///< `Other` is the optimizer's own value.
  };
  Cause How;
  SourceLocation Site;
  StringRef Option;
  SourceLocation Other = {};
};

struct OptimizerFacts {
  std::vector<LostOption> LostOptions;
  std::vector<UnsteppedOptimizer> UnsteppedOptimizers;
  std::vector<UnsteppedScheduler> UnsteppedSchedulers;
  std::vector<FreshOptimizer> FreshOptimizers;
  std::vector<StaleOptimizer> StaleOptimizers;
  /// Where each `forward` registers a layer that it builds on first use.
  llvm::DenseMap<const FunctionDecl *, const Expr *> LateRegistrations;
};

} // namespace clang::nntidy::facts
