// Reads less of a precompiled header than Clang would.
#pragma once

#include "clang/Frontend/CompilerInstance.h"

namespace clang::nntidy::driver {

/// Clang looks for more declarations of all that it uses, since another module
/// could hold some. For a partial specialization, such as that of `enable_if`,
/// it loads every instance of the template to do so.
///
/// One precompiled header has no others to search, and a partial specialization
/// is always loaded from all layers at once. This ends those searches. Call it
/// once the header is loaded, before the parse starts.
void readLazily(CompilerInstance &Compiler);

} // namespace clang::nntidy::driver
