// The result of following one constructor or function, with all that it calls.
#pragma once

#include "api/Operations.h"
#include "facts/Answer.h"
#include "facts/engine/Heap.h"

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
  /// The call is `register_members()`.
  bool IsGenerated = false;
  bool InReset = false, IsConditional = false;
  /// A call that has taken the name, and a loop that makes this one do so.
  const Expr *Earlier = nullptr;
  const Stmt *RepeatedBy = nullptr;
};

/// A call of `register_members()` on the object under construction.
struct Generation {
  const CXXRecordDecl *Class;
  const CallExpr *Site;
  /// `Unknown` if it has on some paths.
  Answer RanBefore;
  const Expr *Earlier = nullptr;
  /// The members that it registers, and the first that must not be empty and
  /// is.
  SmallVector<const FieldDecl *, 8> Fields = {};
  const FieldDecl *Empty = nullptr;
  WriteId FirstLaterWrite = 0;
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

/// A holder that is registered or dereferenced while it is null on every path.
struct EmptyUse {
  const ValueDecl *Holder;
  const Expr *Site;
  bool Registers;
};

struct Run {
  Heap Memory;
  /// The class and the object under construction, for a constructor's run.
  const CXXRecordDecl *Class = nullptr;
  const CXXConstructorDecl *Constructor = nullptr;
  std::optional<ObjectId> Self;
  bool SelfReachesUnseenCode = false;
  bool CallsReset = false, SetsMode = false;
  std::vector<EmptyUse> EmptyUses;
  /// Where `reset()` first adds to each collection; null if it empties it too.
  llvm::MapVector<CellId, const Expr *> GrownInReset;
  std::vector<Generation> Generations;
  /// Whether the class's own `register_members()` has run in the end.
  Answer Generated = Answer::No;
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
