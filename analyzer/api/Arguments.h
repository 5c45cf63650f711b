// Arguments that mean something else in C++ than they seem to.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// The only argument of a `norm()`, which is the order and no dimension.
const Expr *orderOfNorm(const Call &C);

/// Whether \p C takes only the shape and the options of its first argument.
bool ignoresValues(const Call &C);

/// The number in `x * 2`, `2 - x`, `x.div(2)` and the like.
const Expr *numberIn(const Call &C);

/// `std::numeric_limits<T>::min()` or `FLT_MIN`, which are positive.
bool isSmallestPositive(const Expr *Number, const ASTContext &Context);

/// The value that \p C puts where a mask is set, and the one that it clamps to
/// from below. Null for other calls.
const Expr *fillOf(const Call &C);
const Expr *lowerBoundOf(const Call &C);

/// Whether \p C gives values that are never above zero, or takes them.
bool givesLogProbabilities(const Call &C);
bool takesScores(const Call &C);

/// The list of axes of a `permute()`.
const Expr *permutationOf(const Call &C);

} // namespace clang::nntidy::api
