// Which of the jobs' findings a run reports.
#pragma once

#include "driver/Analysed.h"

namespace clang::nntidy::driver {

/// Leaves out those that the configuration does not ask for, that are in a file
/// which \p Omissions excludes, that a caller in another program settles, or
/// that another shard reports.
std::vector<report::Finding> findingsOf(ArrayRef<Analysed> All,
                                        ArrayRef<report::Omission> Omissions);

} // namespace clang::nntidy::driver
