// Where each variable and member is named, and what is done with it there. This
// serves the facts that hold whatever the order of the calls.
#pragma once

#include "api/Call.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/DenseMap.h"

namespace clang::nntidy::facts {

class References {
public:
  explicit References(ArrayRef<const FunctionDecl *> Functions);

  struct Reference {
    const Expr *Site;
    const FunctionDecl *In;
  };
  /// In any function, and any instance of a template. Only variables and
  /// members of a class type are listed.
  ArrayRef<Reference> to(const ValueDecl *Name) const;

  /// The first node above \p E that is more than a cast, a temporary or a copy;
  /// null for a member's initializer.
  const Stmt *userOf(const Expr *E) const;
  /// The call that \p E is the receiver of.
  std::optional<api::Call> callOn(const Expr *E) const;
  /// The variable that \p E initializes.
  const VarDecl *variableFrom(const Expr *E) const;
  /// The loop that \p E is the range of.
  const CXXForRangeStmt *loopOver(const Expr *E) const;
  /// Whether \p E is an argument that its callee may change.
  bool isLent(const Expr *E) const;

private:
  llvm::DenseMap<SourceLocation, SmallVector<Reference, 2>> ByName;
  llvm::DenseMap<const Stmt *, const Stmt *> Parents;
};

} // namespace clang::nntidy::facts
