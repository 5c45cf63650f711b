// Suggests a name for one that is mistyped.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace clang::nntidy::checks {

/// The one of \p Known that \p Typed misses by a slip or two, or is short for.
/// Empty if none is close, since a wild guess sends the user the wrong way.
llvm::StringRef nearMiss(llvm::StringRef Typed,
                         llvm::ArrayRef<llvm::StringRef> Known);

} // namespace clang::nntidy::checks
