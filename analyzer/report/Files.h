// Changes the user's files.
#pragma once

#include "llvm/Support/Error.h"

namespace clang::nntidy::report {

/// Replaces the file in one step, so that a failure leaves the old one whole.
/// Keeps its mode, writes through a link, and makes the folders that it needs.
llvm::Error writeAtomically(llvm::StringRef Path, llvm::StringRef Contents);

} // namespace clang::nntidy::report
