// Lets the user's code see the version of the GCC that builds it.
#pragma once

#include "clang/Lex/Preprocessor.h"

namespace clang::nntidy::driver {

/// Libraries go on seeing Clang's own answer, 4.2.1. Told of a newer GCC, glibc
/// uses types that Clang lacks.
std::unique_ptr<PPCallbacks> showGccVersion(Preprocessor &Directives,
                                            llvm::VersionTuple Version);

} // namespace clang::nntidy::driver
