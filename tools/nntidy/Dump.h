// `nntidy check --dump-state`, for whoever debugs a check.
#pragma once

#include "driver/Check.h"

namespace clang::nntidy {

/// Prints the state of each run that reaches \p Place, which is `[FILE:]LINE`,
/// and returns the exit code.
llvm::Expected<int> dumpState(driver::CheckOptions Options, StringRef Place);

} // namespace clang::nntidy
