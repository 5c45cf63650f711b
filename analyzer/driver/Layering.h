// Chooses what to precompile for each job.
#pragma once

#include "driver/Job.h"
#include "driver/cache/Preambles.h"

namespace clang::nntidy::driver {

/// The bottom layer is the one LibTorch header that brings in the most, so that
/// every project shares it. The other heavy headers go on top if that layer is
/// cached, if several jobs share it, or if the jobs are so few that they are
/// likely the files being edited. A job gets only headers that it includes.
std::vector<Layers> chooseLayers(ArrayRef<const Job *> Jobs, Preambles &Cached);

} // namespace clang::nntidy::driver
