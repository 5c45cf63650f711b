// Where the text asks for autocast.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// Whether \p S turns autocast on, for what follows it or for a step of `fit`.
bool asksForAutocast(const UserCode &Code, const Stmt *S);

/// Whether \p C is a call of `fit` whose options may have `autocast`.
bool mayFitWithAutocast(const api::Call &C);

} // namespace clang::nntidy::facts
