// What the errors of a parse left unknown. Each statement or expression that
// held one has been replaced by a *hole*: a call of an unknown function, which
// is given everything that the text names.
#pragma once

#include "clang/AST/DeclCXX.h"
#include "llvm/ADT/StringSet.h"

namespace clang::nntidy::facts {

/// What the text of a hole may do, beyond what any function could.
struct Hole {
  /// The operands that it may assign to.
  SmallVector<const Expr *, 1> Assigned;
  /// It names a parameter of unknown type, which may hold anything.
  bool UsesUnknownArgument = false;
  /// It names such a member or global, which may hold what any hole is given.
  bool UsesUnknownStore = false;
  bool MaySetGradMode = false;
  bool MayJump = false;
  /// It reads like a `backward()` or a step.
  bool NamesUpdate = false;
  /// It calls something with "grad" in its name.
  bool NamesGradients = false;
  /// It is the initializer with which a copy constructor copies a base.
  bool CopiesBase = false;
};

struct Damage {
  llvm::DenseMap<const Stmt *, Hole> Holes;
  /// By `keyOf`: the functions with a hole, and the classes with such a method
  /// or with a member of unknown type.
  llvm::DenseSet<SourceLocation::UIntTy> Patched;
  /// The same for the classes that may lack a base or a member.
  llvm::DenseSet<SourceLocation::UIntTy> Broken;
  /// The locations of the members that a hole names, with whether it may
  /// register them.
  llvm::DenseMap<SourceLocation, bool> Members;
  /// The same for the names that could not be resolved.
  llvm::StringMap<bool> Names;
};

} // namespace clang::nntidy::facts
