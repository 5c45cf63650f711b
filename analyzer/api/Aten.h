// What ATen's schemas say of an operation, and what running it shows.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// What an operation does to its first tensor.
enum class AtenEffect {
  Computes, ///< Returns a new tensor, or is not ATen's.
  NoGraph,  ///< Returns a new tensor that never has a graph.
  InPlace,
  Writes,           ///< Changes some argument on the way to its result.
  View,             ///< Contiguous if its base is.
  StridedView,      ///< May skip or reorder elements.
  ViewIfContiguous, ///< Copies a base that is not contiguous.
  MayAlias,
};
AtenEffect atenEffectOf(const Call &C);

} // namespace clang::nntidy::api
