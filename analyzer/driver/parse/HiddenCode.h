// Finds the user's files whose LibTorch code the checks never get to see.
#pragma once

#include "report/Finding.h"
#include "clang/Lex/Preprocessor.h"

namespace clang::nntidy::driver {

/// Adds to \p Into each file that has all such code under an `#if` that is
/// false, or that calls itself a system header.
std::unique_ptr<PPCallbacks>
watchHiddenCode(const Preprocessor &Directives,
                std::vector<report::Omission> &Into);

} // namespace clang::nntidy::driver
