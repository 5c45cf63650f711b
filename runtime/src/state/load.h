// What loading a state into a model would do, before anything is copied.
#pragma once

#include <nntidy/state_dict.h>

namespace nntidy::detail {

/// The tensor of a key, with its elements.
using FetchTensor = std::function<at::Tensor(const std::string &key)>;

struct LoadPlan {
  /// The model's tensors to write, each once, by the key to take it from.
  StateDict targets;
  /// What does not fit.
  StateDiff left;
};

/// `schema` needs no elements. Those that decide whether a dtype or a tie fits
/// are fetched once, in its order. `unknown_dtypes` has the keys whose tensors
/// cannot be read, with their dtypes.
LoadPlan
plan_load(ModuleRef model, const StateDict &schema, const FetchTensor &fetch,
          const std::map<std::string, std::string> &unknown_dtypes = {});

/// Throws if neither has a tensor. A `Checkpoint` does not ask, since one of
/// its parts may be a module that rightly has none, such as a loss.
void check_something_to_load(ModuleRef model, const StateDict &state);

/// Throws, and lists all that is `left`, unless that is nothing.
void check_fits(ModuleRef model, const StateDiff &left,
                const std::string &advice);

/// Writes one of a plan's targets.
void copy_into(const at::Tensor &target, const at::Tensor &source);

/// Throws as `load_state_dict` does, and changes nothing. The result does the
/// load. The keys in `kept` stay as they are, and `state` need not have them.
std::function<void()>
prepare_load(ModuleRef model, const StateDict &state, const std::string &advice,
             const std::unordered_set<std::string> &kept = {});

} // namespace nntidy::detail
