// Turns the words of `--args` into the arguments of a constructor.
#pragma once

#include "facts/summary/Summary.h"
#include "facts/tensors/TensorRun.h"
#include "llvm/Support/Error.h"

namespace clang::nntidy::facts {

/// What is not \p Given has its default, or else is a symbol. A null
/// \p Constructor is the implicit one.
llvm::Expected<SmallVector<Value, 4>>
argumentsFor(const CXXConstructorDecl *Constructor,
             ArrayRef<GivenArgument> Given, TensorRun &Exact);

} // namespace clang::nntidy::facts
