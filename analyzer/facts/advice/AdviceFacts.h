// Habits in loops that cost time, or skew a score.
#pragma once

#include "clang/AST/Expr.h"

namespace clang::nntidy::facts {

struct ItemInLoop {
  const Expr *Site;
  SourceLocation Loop;
};

struct MeanOfMeans {
  const Expr *Division;
  SourceLocation Sum;
  const ValueDecl *Total;
};

struct DroppedBatch {
  /// The `drop_last()`, and the loop that evaluates.
  const Expr *Option;
  SourceLocation Loop;
};

struct AdviceFacts {
  std::vector<ItemInLoop> ItemsInLoops;
  std::vector<MeanOfMeans> MeansOfMeans;
  std::vector<DroppedBatch> DroppedBatches;
};

} // namespace clang::nntidy::facts
