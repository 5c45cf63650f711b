// The functions and classes that the user wrote, and who calls whom.
#pragma once

#include "api/Call.h"
#include "api/Library.h"
#include "facts/Actions.h"
#include "facts/Bodies.h"
#include "facts/Conditionals.h"
#include "facts/Damage.h"
#include "facts/References.h"
#include "facts/constants/Changes.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace clang::nntidy::facts {

/// Names a declaration together with all its template instances.
using SourceKey = SourceLocation::UIntTy;
SourceKey keyOf(const Decl *D);

class UserCode {
public:
  UserCode(ASTContext &Context, const Damage &Repairs);

  ASTContext &context() const { return Context; }

  /// Function definitions. A template stands here itself only when it has no
  /// instance. Lambdas belong to the function that holds them.
  ArrayRef<const FunctionDecl *> functions() const { return Functions; }

  /// Subclasses of `torch::nn::Module`, with the same rule for templates.
  ArrayRef<const CXXRecordDecl *> modules() const { return Modules; }

  /// Every class, templates and their instances alike.
  ArrayRef<const CXXRecordDecl *> classes() const {
    return AllClasses.getArrayRef();
  }

  /// Whether a variable outside any function can hold a guard.
  bool hasGlobalGuard() const { return HasGlobalGuard; }
  /// The same for an `Autocast`.
  bool hasGlobalAutocast() const { return HasGlobalAutocast; }
  /// `api::holdsAutocast`, worked out once for a type: every call asks.
  bool holdsAutocast(QualType Type) const;

  /// Whether this is a whole program, which no other code calls into.
  bool hasMain() const {
    return llvm::any_of(Functions, std::mem_fn(&FunctionDecl::isMain));
  }

  bool isUsers(const Decl *D) const;

  /// LibTorch or the standard library, which do only what `api` says.
  bool isKnownLibrary(const FunctionDecl *Function) const;

  /// The definition to read for \p Function, or null when it is not visible.
  /// Falls back to the template where the instance has no body.
  const FunctionDecl *definitionOf(const FunctionDecl *Function) const;

  /// The same for a call, which is not visible if an override may take it: one
  /// in this file, or any if the class is in a header.
  const FunctionDecl *definitionOf(const api::Call &C) const;

  /// Whether another file can see \p Class, and so use it or derive from it.
  bool isInHeader(const CXXRecordDecl *Class) const;

  /// Whether visible code overrides the virtual \p Method.
  bool isOverridden(const FunctionDecl *Method) const {
    return Overriders.contains(keyOf(Method));
  }
  /// The methods that do, at any depth.
  SmallVector<const CXXMethodDecl *, 2>
  overridersOf(const FunctionDecl *Method) const;

  /// Whether the class or a base may lack a member, for an error.
  bool isBroken(const CXXRecordDecl *Class) const;

  /// Whether the function has a hole, or the class or a base has any error.
  bool hasHoles(const FunctionDecl *Function) const {
    return Repairs.Patched.contains(keyOf(Function));
  }
  bool hasHoles(const CXXRecordDecl *Class) const;

  /// Null unless \p S is one.
  const Hole *holeAt(const Stmt *S) const;

  /// Whether any hole may keep an optimizer, or something that leads to one.
  bool givesOptimizerToHole() const { return GivesOptimizerToHole; }

  /// Whether a hole may name \p Field, and whether one may register it.
  bool isNamedInHole(const FieldDecl *Field) const;
  bool mayRegisterInHole(const FieldDecl *Field) const;

  /// Whether another function calls \p Function, or a hole may.
  bool hasCaller(const FunctionDecl *Function) const;
  /// Whether a hole may lead to it, under a guard for all that is known.
  bool isCalledFromHole(const FunctionDecl *Function) const {
    return CalledFromHoles.contains(keyOf(Function));
  }
  /// Whether a hole names \p Class or its holder.
  bool isBuiltInHole(const CXXRecordDecl *Class) const;
  /// Whether it is defined in a source, and called only from other files.
  bool isEntry(const FunctionDecl *Function) const;

  /// Whether \p Root, with all that it calls, may take any of the \p Wanted
  /// actions.
  bool may(const Stmt *Root, Action Wanted) const {
    return Does.any(Root, Wanted);
  }
  bool may(const FunctionDecl *Definition, Action Wanted) const {
    return Does.any(Definition, Wanted);
  }

  /// These work out their answers on first use, and keep them.
  Actions &actions() const { return Does; }
  Changes &changes() const { return Writes; }
  Bodies &bodies() const { return Texts; }
  const References &references() const;
  Conditionals &conditionals() const { return Directives; }

  /// Records that an analysis stopped at a limit in the class or function
  /// \p In, where it may therefore miss a fault.
  void noteLimit(const NamedDecl *In, const Twine &Reason) const;
  const std::map<SourceLocation, std::string> &limits() const { return Limits; }

  /// A line where each run dumps its state.
  struct Watch {
    /// The end of the file's path.
    std::string File;
    unsigned Line;
    raw_ostream *Out;
  };
  const Watch *watch() const { return Watched; }
  void setWatch(const Watch *At) const { Watched = At; }

private:
  void collect(Decl *D);
  void findCalls();

  ASTContext &Context;
  const Damage &Repairs;
  api::LibraryFiles Library;
  /// Runs ask this of every callee, and Clang is slow to find the file of a
  /// location in a precompiled header.
  mutable llvm::DenseMap<SourceLocation, bool> IsUsers;
  llvm::SetVector<const FunctionDecl *> AllFunctions;
  llvm::SetVector<const CXXRecordDecl *> AllClasses;
  std::vector<const FunctionDecl *> Functions;
  std::vector<const CXXRecordDecl *> Modules;
  bool HasGlobalGuard = false, HasGlobalAutocast = false;
  bool GivesOptimizerToHole = false;
  llvm::DenseSet<SourceKey> Called, CalledInOwnFile, CalledFromHoles;
  llvm::DenseMap<SourceKey, SmallVector<const CXXMethodDecl *, 1>> Overriders;
  mutable llvm::DenseMap<QualType, bool> AutocastHolders;
  mutable const Watch *Watched = nullptr;
  mutable Bodies Texts;
  mutable std::optional<References> Names;
  mutable Conditionals Directives{Context};
  mutable Actions Does{*this};
  mutable Changes Writes{*this};
  mutable std::map<SourceLocation, std::string> Limits;
};

} // namespace clang::nntidy::facts
