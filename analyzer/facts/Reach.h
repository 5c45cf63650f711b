// What code that is not visible could get at, judged by the types it is given.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct Reach {
  bool Tensors = false;

  bool Modules = false;
  bool Optimizers = false;
  /// It is a callback, or an object whose class or contents are not known.
  bool Anything = false;
  /// One of its members is, as a data loader's transforms are.
  bool AnythingInside = false;
};

Reach reachOf(const UserCode &Code, QualType Type);

/// Through the receiver and all the arguments.
Reach reachOf(const UserCode &Code, const api::Call &C);

} // namespace clang::nntidy::facts
