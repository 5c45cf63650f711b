// Collections that hold one tensor or layer many times, and are used as if they
// held many.
#pragma once

#include "facts/registry/Program.h"

namespace clang::nntidy::facts {

struct SharedFill {
  const Expr *Site;
  const ValueDecl *Collection;
  /// Where an element is written in place, or registered.
  const Expr *Use;
  bool IsLayer;
};

std::vector<SharedFill> findSharedFills(const Program &All);

} // namespace clang::nntidy::facts
