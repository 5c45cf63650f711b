// A second opinion on a move: the checker's analysis reads the old code and the
// new, and must find the same keys in both.
#pragma once

#include "codegen/migrate/Survey.h"

namespace clang::nntidy::migrate {

/// For each constructor of each module, by hand or generated.
std::vector<Keys> readKeys(facts::Unit &Facts);

/// How \p After differs from \p Before; empty if it does not.
std::string differenceOf(const Keys &Before, const Keys &After);

} // namespace clang::nntidy::migrate
