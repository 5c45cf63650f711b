// The manual's pages on the checks, compiled in.
#pragma once

#include "report/Formats.h"

namespace clang::nntidy {

/// One for each check, in the catalogue's order.
std::vector<report::Rule> rules();

} // namespace clang::nntidy
