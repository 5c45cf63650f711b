// Runs the jobs of programs, less the sources that turn out not to fit.
#pragma once

#include "driver/Runner.h"

namespace clang::nntidy::driver {

/// Like `Runner::run`. A source that means something else in its program than
/// alone, or has errors only there, gets a job of its own and a line in \p Run.
/// So do all the sources of a program that cannot be analysed.
void runJoined(Runner &Work, std::vector<Job> Jobs, report::Report &Run,
               Runner::Receiver Receive);

} // namespace clang::nntidy::driver
