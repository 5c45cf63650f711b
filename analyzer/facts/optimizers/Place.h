// Names for optimizers, schedulers and modules that hold across a function.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// A variable or `this`, and the members that lead from it to an object.
struct Place {
  enum class Start { Nowhere, This, Variable };

  /// A member, or an element of a collection.
  struct Step {
    const ValueDecl *Member = nullptr;
    /// For an element: a hash of its constant key, or what its index is read
    /// from.
    size_t Key = 0;
    /// The key is not constant, so another pass may find another element.
    bool Varies = false;

    bool operator==(const Step &) const = default;
  };

  Start From = Start::Nowhere;
  const ValueDecl *Root = nullptr;
  SmallVector<Step, 1> Path;
  /// It may be another name for any object of its type.
  bool Vague = false;
  /// It is `nullptr`, so nothing is ever done to it.
  bool Null = false;

  bool isKnown() const { return From != Start::Nowhere; }
  bool isElement() const {
    return llvm::any_of(Path, [](const Step &Each) { return Each.Varies; });
  }
  bool isPrefixOf(const Place &Other) const;
  bool operator==(const Place &Other) const;

  /// The last variable or member in it.
  const ValueDecl *name() const;

  /// Its type, without handles. Null for `this` and for an element.
  QualType type() const;
};

/// Whether two different places may yet be one object. Two variables, or two
/// members of one object, are taken to be two objects.
bool mayAlias(const Place &A, const Place &B);

/// \p Inner, a place in a function, as its caller would name it.
Place substitute(const Place &Inner, const FunctionDecl *Callee,
                 const Place &Receiver, ArrayRef<Place> Arguments);

} // namespace clang::nntidy::facts
