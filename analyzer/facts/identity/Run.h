// The result of following one constructor or function, with all that it calls.
#pragma once

#include "api/Operations.h"
#include "facts/identity/Heap.h"

namespace clang::nntidy::facts {

/// A call of `register_*` or `replace_module`.
struct Registration {
  api::Operation How;
  const CallExpr *Site;
  Ids Owners;
  std::optional<StringRef> Key;
  Ids Objects;
  /// The cells that the owners were read from.
  Ids OwnerCells;
};

/// One of the user's modules, built from modules or tensors.
struct Construction {
  ObjectId Built;
  SmallVector<Ids, 4> Arguments;
};

/// An assignment to a copy of a registry's handle, which nothing reads again.
struct LostWrite {
  const Expr *Site;
  Ids OwnerCells;
};

struct Run {
  Heap Memory;
  /// The class and the object under construction, for a constructor's run.
  const CXXRecordDecl *Class = nullptr;
  std::optional<ObjectId> Self;
  std::vector<Registration> Registrations;
  std::vector<Construction> Constructions;
  llvm::MapVector<CellId, LostWrite> LostWrites;
  /// What the function returns.
  Ids Result;
  /// Every function that was followed.
  llvm::DenseSet<SourceKey> Entered;
};

/// Follows the construction of \p Class; a null \p Constructor is the implicit
/// one.
Run runConstructor(const UserCode &Code, const CXXRecordDecl *Class,
                   const CXXConstructorDecl *Constructor);

/// Follows \p Function, with nothing known about its arguments and members.
Run runFunction(const UserCode &Code, const FunctionDecl *Function);

} // namespace clang::nntidy::facts
