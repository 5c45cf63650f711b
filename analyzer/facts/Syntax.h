// Finds the way to a place in the syntax tree.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// The nodes from a function's body down to some place.
class Path {
public:
  /// Empty if \p Site is in no function's body.
  Path(const UserCode &Code, SourceLocation Site);

  const FunctionDecl *function() const { return Function; }
  ArrayRef<const Stmt *> nodes() const { return Nodes; }

  /// The call whose name or operator is at the place.
  std::optional<api::Call> call() const;

  /// The innermost whole statement, and the block or control statement that
  /// holds it. Both are null for an empty path.
  const Stmt *statement() const;
  const Stmt *holder() const;

  /// The path to the statement around this one; empty if there is none.
  Path outer() const;

  /// The path to the statement of \p Block that holds the place, or an empty
  /// one.
  Path within(const Stmt *Block) const;

  /// The path to another statement of the same block.
  Path sibling(const Stmt *Other) const;

private:
  Path prefix(size_t Length) const;
  size_t lengthToStatement() const;

  SourceLocation Site;
  const FunctionDecl *Function = nullptr;
  SmallVector<const Stmt *, 16> Nodes;
};

/// Whether \p Child is one of the statements that \p Parent runs, and not a
/// part of its head.
bool isStatementOf(const Stmt *Parent, const Stmt *Child);

bool isLoop(const Stmt *S);

/// Whether any call under \p Root passes \p Test.
bool anyCall(const Stmt *Root,
             llvm::function_ref<bool(const api::Call &)> Test);

/// The variable or member that \p E names, without its object.
const ValueDecl *declarationIn(const Expr *E);

/// \p E without its wrappers, and without the copies that are made of it.
const Expr *withoutCopies(const Expr *E);

/// The elements of a list in braces, whatever is made from it.
std::optional<ArrayRef<Expr *>> elementsOf(const Expr *List);

} // namespace clang::nntidy::facts
