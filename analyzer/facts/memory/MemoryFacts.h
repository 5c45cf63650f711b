// Memory that is used after its owner is gone, or while a copy is still using
// it.
#pragma once

#include "facts/tensors/TensorFacts.h"

namespace clang::nntidy::facts {

struct DanglingBlob {
  const CallExpr *Site;
  /// The variable that owns the memory, or first held it. May be null.
  const ValueDecl *Storage;
  /// Invalid if the tensor only outlives the run.
  SourceLocation Use;
  enum Ending { Scope, Statement, Deletion, LastOwner };
  Ending How;
  SourceLocation End;
  /// A conversion that has nothing to do, at least on the CPU.
  const CallExpr *Kept = nullptr;
};

struct DanglingPointer {
  /// The `data_ptr()`, `accessor()`, `sizes()` or `strides()`.
  const CallExpr *Site;
  /// The variable that first held the tensor; null for a temporary.
  const ValueDecl *Tensor;
  SourceLocation End;
  /// Invalid if it only outlives the run.
  SourceLocation Use;
  /// The conversion that makes the tensor, if it copies only sometimes.
  const CallExpr *MayCopy;
};

struct AsyncAccess {
  const Expr *Site;
  SourceLocation Copy;
  bool Writes;
};

struct MemoryFacts {
  std::vector<DanglingBlob> DanglingBlobs;
  std::vector<DanglingPointer> DanglingPointers;
};

MemoryFacts analyseMemory(const UserCode &Code, const Conversions &Copies);

} // namespace clang::nntidy::facts
