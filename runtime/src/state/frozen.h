// The frozen parameters that a checkpoint leaves out, as a dictionary from each
// key to its fingerprint.
#pragma once

#include <nntidy/state_dict.h>

namespace nntidy::detail {

/// Those that are frozen now.
Value::Dict frozen_parameters(ModuleRef model);

/// Those of `base` that are still frozen, and have not changed.
Value::Dict still_frozen(ModuleRef model, const Value &base);

/// Their keys. Throws unless the model has each, with the same values.
std::unordered_set<std::string> check_frozen(ModuleRef model,
                                             const Value &left_out);

} // namespace nntidy::detail
