// What the fixes around a forward pass share.
#pragma once

#include "checks/Fix.h"

namespace clang::nntidy::checks {

/// The module that \p Pass runs, ready for the name of a method.
std::string modelOf(Fix &Edit, const CallExpr *Pass);

/// The statement of \p Pass, or the loop over batches that holds it.
facts::Path evaluationAround(const facts::UserCode &Code, const CallExpr *Pass);

Fix addGuard(const facts::UserCode &Code, const CallExpr *Pass);

} // namespace clang::nntidy::checks
