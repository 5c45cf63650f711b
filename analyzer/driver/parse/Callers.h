// A function that nothing calls is judged alone. Another program may have its
// caller, which then has the last word.
#pragma once

#include "driver/Job.h"

namespace clang::nntidy::driver {

/// Fills in `Called` and `Uncalled`, for the findings that \p Result has.
void describeCallers(facts::Unit &Facts, Outcome &Result);

} // namespace clang::nntidy::driver
