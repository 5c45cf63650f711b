// A tensor that entries of two dtypes are read into. `read()` keeps the dtype
// of a tensor that is defined.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct ReusedTarget {
  const ValueDecl *Tensor;
  SourceLocation Site, EarlierRead, Write;
};
std::vector<ReusedTarget> findReusedTargets(const UserCode &Code);

} // namespace clang::nntidy::facts
