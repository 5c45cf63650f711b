// Which variables and members a piece of code may change, going by its text. A
// loop is followed once or twice, so their constants must be dropped before it.
#pragma once

#include "api/Call.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <map>

namespace clang::nntidy::facts {

class UserCode;

struct Changed {
  llvm::SmallSetVector<const ValueDecl *, 8> Names;
  /// Those of them that may change in an object that was there before.
  llvm::SmallSetVector<const ValueDecl *, 8> Reassigned;
  llvm::SmallPtrSet<const ValueDecl *, 2> Stepped;
  /// It calls code that is not visible, which may change any global.
  bool CallsUnseen = false;
  /// It calls a callback or a virtual method.
  bool CallsIndirectly = false;
  llvm::SmallSetVector<const FunctionDecl *, 4> Callees;
};

class Changes {
public:
  explicit Changes(const UserCode &Code) : Code(Code) {}

  /// With all that it calls.
  const Changed &by(const Stmt *Root);

  /// Without what it calls.
  const Changed &own(const FunctionDecl *Definition);

  /// Whether anything in the translation unit changes \p Name after its
  /// initialization.
  bool ever(const ValueDecl *Name);

  /// Whether its function moves the local pointer \p Name along an array.
  bool isStepped(const ValueDecl *Name);

  /// Whether \p Name picks the part of a program that runs: an `if` tests it
  /// around a loop or a forward. People edit such a constant between runs.
  bool isHandSwitch(const VarDecl *Name);

  /// The initializer of the local variable that \p E names, unless that
  /// changes.
  const Expr *onlyValueOf(const Expr *E);

private:
  void read(const Stmt *S, Changed &Into) const;
  void readCall(const api::Call &C, Changed &Into) const;
  void add(const Expr *Target, bool WithMembers, Changed &Into) const;
  void readAll();

  const UserCode &Code;
  std::map<const Stmt *, Changed> Closed;
  std::map<const FunctionDecl *, Changed> Own;
  /// In any function, and in the lambdas and virtual methods.
  std::optional<llvm::DenseSet<SourceLocation>> Anywhere;
  Changed Indirectly;
  std::optional<llvm::DenseSet<const Decl *>> HandSwitches;
};

/// Whether a callee is given \p Operand in a way that lets it change it, or
/// what it points to.
bool isMutable(const Expr *Operand);

} // namespace clang::nntidy::facts
