// What a piece of code may do, with everything that it calls. It follows no
// objects, so it has no limit of depth or length, and recursion is no obstacle.
#pragma once

#include "api/Call.h"
#include "llvm/ADT/BitmaskEnum.h"

namespace clang::nntidy::facts {
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

class UserCode;

enum class Action : unsigned {
  None = 0,
  /// Registers something, or stores a tensor or a module outside its locals.
  MovesState = 1 << 0,
  /// Freezes, thaws or loads parameters.
  Configures = 1 << 1,
  Differentiates = 1 << 2,
  /// Builds, steps or clears an optimizer, or clears a module.
  Updates = 1 << 3,
  ReadsGradients = 1 << 4,
  SetsMode = 1 << 5,
  RunsModule = 1 << 6,
  /// Calls code that is not visible and may get at a model: it is given one, or
  /// is given no tensor and so may work on globals.
  Unseen = 1 << 7,
  /// Gives code that is not visible something that may hold a tensor.
  HandsOver = 1 << 8,
  /// Calls anything of LibTorch's.
  UsesLibTorch = 1 << 9,
  /// Makes a tensor on other memory, or takes the address of a tensor's.
  Borrows = 1 << 10,
  LLVM_MARK_AS_BITMASK_ENUM(Borrows)
};

class Actions {
public:
  explicit Actions(const UserCode &Code) : Code(Code) {}

  /// Whether it may take any of the \p Wanted actions.
  bool any(const FunctionDecl *Definition, Action Wanted);
  bool any(const Stmt *Root, Action Wanted);

  /// The visible functions that \p Root calls, at any depth.
  std::vector<const FunctionDecl *> calledBy(const Stmt *Root) const;

  /// Whether \p Definition, or a function that it calls, names \p Member.
  bool names(const FunctionDecl *Definition, const ValueDecl *Member);

private:
  using Callees = SmallVector<const FunctionDecl *, 8>;

  Action ofCall(const api::Call &C, Callees &Into) const;
  Action ofNode(const Stmt *S, Callees &Into) const;

  const UserCode &Code;
  llvm::DenseMap<const FunctionDecl *, Action> Known;
  llvm::DenseMap<const FunctionDecl *, llvm::DenseSet<SourceLocation>> Members;
};

} // namespace clang::nntidy::facts
