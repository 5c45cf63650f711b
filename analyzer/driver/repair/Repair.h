// Makes the tree of a parse with errors fit for the analyses.
#pragma once

#include "driver/repair/Errors.h"
#include "driver/repair/UnknownTypes.h"
#include "facts/Damage.h"

namespace clang::nntidy::driver {

/// Changes the functions in \p Scope, the user's declarations, so that each
/// error costs only the statement or expression that holds it.
facts::Damage repair(ArrayRef<Decl *> Scope, const Errors &Failed,
                     const UnknownTypes &Unknown);

} // namespace clang::nntidy::driver
