// Code that reaches past an optimizer, to its lists and to the gradients.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// Whether any function makes a tensor of its own a gradient, as in
/// `weight.mutable_grad() = buffer`. Zeroing that tensor then clears it.
bool lendsGradientBuffers(const UserCode &Code);

/// Whether \p Function changes `param_groups()`, or a group's `params()`.
bool changesGroups(const UserCode &Code, const FunctionDecl *Function);

} // namespace clang::nntidy::facts
