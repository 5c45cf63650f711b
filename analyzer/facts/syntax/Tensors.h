// Tensor calls that are wrong whatever comes before or after them.
#pragma once

#include "api/Storage.h"
#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct DiscardedResult {
  api::Call Operation;
  /// The variable that the chain of calls starts from, if the result should go
  /// there.
  const Expr *Target = nullptr;
};

std::vector<DiscardedResult> findDiscardedResults(const UserCode &Code);

/// A `from_blob` that reads other numbers as `float`, or reads what are no
/// numbers.
struct UntypedBlob {
  const CallExpr *Site;
  api::Blob Arguments;
  QualType Element;
  /// Empty if none would do.
  StringRef Dtype;
};

std::vector<UntypedBlob> findUntypedBlobs(const UserCode &Code);

/// The local tensors that are computed and never named again.
std::vector<const VarDecl *> findUnusedTensors(const UserCode &Code);

} // namespace clang::nntidy::facts
