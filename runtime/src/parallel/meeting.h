#pragma once

#include "launch.h"

#include <torch/csrc/distributed/c10d/Store.hpp>

namespace nntidy::detail {

/// Returns when every rank has come, with a store that has no key yet. Throws
/// after `timeout`, and names the ranks that are missing.
c10::intrusive_ptr<c10d::Store> meet(const Launch &launch,
                                     std::chrono::seconds timeout);

} // namespace nntidy::detail
