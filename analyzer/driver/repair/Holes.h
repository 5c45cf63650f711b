// Turns text that did not parse into a hole.
#pragma once

#include "driver/parse/Words.h"
#include "driver/repair/UnknownTypes.h"
#include "facts/Damage.h"
#include "llvm/ADT/SetVector.h"

namespace clang::nntidy::driver {

/// The variables outside any function, by name.
using Globals = llvm::StringMap<SmallVector<ValueDecl *, 1>>;

/// Makes the holes of one function, in the order of its text.
class HoleMaker {
public:
  HoleMaker(FunctionDecl *Function, const UnknownTypes &Unknown,
            const Globals &Outside, facts::Damage &Found);

  /// What a hole stands in for.
  struct Text {
    SourceRange Range;
    std::vector<Word> Words;
    /// What Clang made of it, if anything. A macro may name more than the words
    /// do.
    const Stmt *Parsed = nullptr;
    /// It is a list of a constructor's initializers.
    bool Initializes = false;
  };

  Expr *make(const Text &Lost, QualType Type);

  /// Brings \p Variable into scope. If its type is unknown, it stands for all
  /// that the last hole named, which it may have kept.
  void declare(ValueDecl *Variable);
  void declareFromHole(ValueDecl *Variable);
  void declareUnknown(ValueDecl *Variable);
  bool isUnknown(const ValueDecl *D) const {
    return Holding.contains(D) || Unknown.has(D);
  }

  /// The variables in scope.
  std::vector<ValueDecl *> Locals;

private:
  /// Variables and members. Null stands for `*this`.
  using Named = llvm::SmallSetVector<ValueDecl *, 4>;

  SmallVector<ValueDecl *, 1> resolve(StringRef Name, bool OfThis) const;
  void readWords(const Text &Lost, Named &Assigned);
  bool mayBeGuard(const Text &Lost) const;
  Expr *operandFor(ValueDecl *Name, SourceLocation At) const;

  ASTContext &Context;
  FunctionDecl *Function;
  /// Null unless the function has a `this`.
  const CXXMethodDecl *Method;
  const UnknownTypes &Unknown;
  const Globals &Outside;
  facts::Damage &Found;
  /// What the last hole named.
  Named Last;
  llvm::DenseMap<const ValueDecl *, Named> Holding;
  /// The same for a declaration that Clang dropped, by each unresolved name.
  llvm::StringMap<Named> HoldingByName;
};

} // namespace clang::nntidy::driver
