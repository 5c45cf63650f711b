// What code that is not visible could get at, judged by the types it is given.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct Reach {
  bool Tensors = false;
  /// A list of tensors, which may be a module's parameters.
  bool Parameters = false;
  bool Modules = false;
  bool Optimizers = false;
  /// A callback, or an object whose class or contents are not known.
  bool Anything = false;
};

Reach reachOf(const UserCode &Code, QualType Type);

} // namespace clang::nntidy::facts
