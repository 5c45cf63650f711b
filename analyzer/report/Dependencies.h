// Tells a build which files a run has read.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace clang::nntidy::report {

/// A rule for Make and Ninja.
std::string dependencyRule(StringRef Target, ArrayRef<std::string> Files);

} // namespace clang::nntidy::report
