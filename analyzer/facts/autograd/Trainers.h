// The functions that are certain to run with gradients on.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// Whether \p Function calls `backward()` under no condition, itself or through
/// what it calls. Then no caller can hold a guard.
bool alwaysTrains(const UserCode &Code, const FunctionDecl *Function);

} // namespace clang::nntidy::facts
