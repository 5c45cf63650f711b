// Losses, and the activations that they apply themselves.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

enum class Activation { None, Softmax, Sigmoid };

Activation activationOf(const Call &C);
Activation activationOf(const CXXRecordDecl *Layer);

/// The same for the function that `nn::Functional` is built from.
Activation activationOfFunctional(const Expr *Construction);

struct Loss {
  /// The activation that its input must not have been through.
  Activation Rejects = Activation::None;
};

std::optional<Loss> asLoss(const Call &C);
std::optional<Loss> asLoss(const CXXRecordDecl *Layer);

/// Whether \p C reads its tensor as the scores of classes, as `argmax` does.
bool ranksClasses(const Call &C);

/// Whether \p Name is a reduction other than the mean.
bool isOtherReduction(const ValueDecl *Name);

/// `mean()`, which turns losses by example into that of a batch.
bool isMean(const Call &C);

} // namespace clang::nntidy::api
