#pragma once

#include <nntidy/state_dict.h>

namespace nntidy::detail {

/// Pairs missing and unexpected keys of one shape, where no other pairing is as
/// good.
std::vector<StateDiff::Rename> guess_renames(const StateDiff &diff,
                                             const StateDict &expected,
                                             const StateDict &found);

} // namespace nntidy::detail
