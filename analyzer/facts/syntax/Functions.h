// Custom autograd functions whose `forward` and `backward` do not agree.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct FunctionFault {
  enum Kind { FewGradients, FewSaved, SharedTensor, SavedOutput };
  Kind What;
  SourceLocation Site;
  /// The place in `forward` that it disagrees with.
  SourceLocation Cause;
  size_t Has = 0, Needs = 0;
  const ValueDecl *Tensor = nullptr;
};

std::vector<FunctionFault> findFunctionFaults(const UserCode &Code);

} // namespace clang::nntidy::facts
