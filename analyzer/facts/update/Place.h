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

/// Reads expressions as places, within one function and its lambdas.
class PlaceResolver {
public:
  PlaceResolver(const UserCode &Code, const FunctionDecl *Function);

  Place resolve(const Expr *E) const { return resolve(E, 0); }
  Place placeOf(const VarDecl *Variable) const {
    return resolveVariable(Variable, 0);
  }

  bool isAssigned(const ValueDecl *Variable) const {
    return Assigned.contains(Variable) || Changed.contains(Variable);
  }

  /// The initializer of a local variable that is never assigned again.
  const Expr *onlyValueOf(const Expr *Name) const;

  /// The modules whose `parameters()` make up \p E, and the tensors in it that
  /// are no module's. Empty unless all are known.
  SmallVector<Place, 1> ownersOf(const Expr *E) const;

  /// The same for the one list of tensors that the call \p E is given.
  SmallVector<Place, 1> ownersFromFactory(const Expr *E) const;

  /// Whether \p E may be a list of parameters, and is not just one of data.
  bool mayListParameters(const Expr *E) const;

  /// The lambda that \p E is, or is only ever set to.
  const LambdaExpr *lambdaIn(const Expr *E) const;

  /// The construction that \p E wraps, through `new`, `make_unique` and the
  /// like, as the type built and its arguments. The type is null without one.
  std::pair<QualType, SmallVector<const Expr *, 4>>
  constructionIn(const Expr *E) const;

private:
  Place resolve(const Expr *E, unsigned Depth) const;
  Place resolveValues(const ValueDecl *Variable, unsigned Depth) const;
  bool isFreeTensor(const Expr *E) const;
  Place elementOf(Place Collection, const Expr *Index) const;
  Place resolveCall(const api::Call &C, unsigned Depth) const;
  Place resolveVariable(const ValueDecl *Variable, unsigned Depth) const;

  const UserCode &Code;
  mutable llvm::DenseMap<const ValueDecl *, Place> Resolved;
  llvm::DenseMap<const ValueDecl *, SmallVector<const Expr *, 1>> Assigned;
  /// Variables that change in place: counters, and collections that grow.
  llvm::DenseSet<const ValueDecl *> Changed;
  llvm::DenseMap<const ValueDecl *, const Expr *> Ranges;
  /// The variables that an optimizer is built from.
  llvm::DenseSet<const ValueDecl *> Optimized;
};

/// \p Inner, a place in a function, as its caller would name it.
Place substitute(const Place &Inner, const FunctionDecl *Callee,
                 const Place &Receiver, ArrayRef<Place> Arguments);

} // namespace clang::nntidy::facts
