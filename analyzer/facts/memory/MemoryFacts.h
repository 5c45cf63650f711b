// Memory that a tensor only borrows, and memory that a copy is still using.
#pragma once

#include "clang/AST/Expr.h"

namespace clang::nntidy::facts {

struct DanglingBlob {
  const CallExpr *Site;
  const VarDecl *Storage;
  /// Invalid if the tensor only outlives the run.
  SourceLocation Use;
};

struct AsyncAccess {
  const Expr *Site;
  SourceLocation Copy;
  bool Writes;
};

struct MemoryFacts {
  std::vector<DanglingBlob> DanglingBlobs;
  std::vector<AsyncAccess> AsyncAccesses;
};

} // namespace clang::nntidy::facts
