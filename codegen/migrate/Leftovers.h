// The statements of a function that did nothing but register.
#pragma once

#include "codegen/migrate/Layout.h"

namespace clang::nntidy::migrate {

class Leftovers {
public:
  Leftovers(const facts::UserCode &Code, const FunctionDecl *Function,
            const Construction &Built, const Layout &Members);

  /// The outermost statements, and operands of commas, that can go.
  SmallVector<const Stmt *> outermost() const;

  /// Whether \p S lies in one of them.
  bool covers(const Stmt *S) const;

  /// The parameters and the variables of loops that nothing else reads.
  SmallVector<const VarDecl *> unusedVariables() const;

  /// A counter that a key advances, and that other code reads.
  Refused findSharedCounter() const;

private:
  bool onlyRegisters(const Expr *E) const;
  bool isHollow(const Stmt *S) const;
  bool dropVariable(const DeclStmt *Declaration);
  bool isDropped(const Stmt *S) const;

  const facts::UserCode &Code;
  const FunctionDecl *Function;
  const Stmt *Body;
  const Construction &Built;
  const Layout &Members;
  llvm::SetVector<const Stmt *> Dead;
  /// The arguments that go with their calls.
  SmallVector<const Expr *> Keys;
};

} // namespace clang::nntidy::migrate
