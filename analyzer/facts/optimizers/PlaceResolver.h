// Sees through aliases, handles and getters to the place that an expression
// names.
#pragma once

#include "facts/optimizers/Place.h"

namespace clang::nntidy::facts {

/// Reads expressions as places, within one function and its lambdas.
class PlaceResolver {
public:
  PlaceResolver(const UserCode &Code, const FunctionDecl *Function);

  Place resolve(const Expr *E) const { return resolve(E, 0); }
  Place receiverOf(const api::Call &C) const;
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
  /// Chains of aliases and getters are followed this far.
  static constexpr unsigned MaxDepth = 24;

  /// \p E without wrappers, copies and conversions between handles.
  static const Expr *stripCopies(const Expr *E);
  static const ValueDecl *variableNamedBy(const Expr *E);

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

} // namespace clang::nntidy::facts
