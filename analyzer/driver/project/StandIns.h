// Small headers that take the place of the CUDA Toolkit's and of Python's,
// which LibTorch's own headers include. They lie in `analyzer/stand-ins/`.
#pragma once

#include "driver/project/Includes.h"

namespace clang::nntidy::driver {

bool isStandIn(StringRef Path);

/// Adds what the headers in \p Reaches need and \p Command lacks. Returns
/// whether it added anything.
bool addStandIns(Flags &Command, const Includes &Reaches);

/// A clause for the message about a file that does not compile; may be empty.
std::string adviceOnStandIns(const Flags &Command);

} // namespace clang::nntidy::driver
