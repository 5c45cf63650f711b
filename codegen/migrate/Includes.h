// The two `#include` lines that a file with marked classes needs.
#pragma once

#include "codegen/migrate/Survey.h"

namespace clang::nntidy::migrate {

/// The edits of \p Text that include the runtime before the \p Classes, and
/// \p Generated after them unless it is empty.
std::vector<report::Edit> includesAround(const Span &Classes, StringRef Text,
                                         StringRef Generated);

} // namespace clang::nntidy::migrate
