// How a tie is kept in LibTorch's registry.
//
// `parameters()` is not virtual, and lists a tensor once for each key. So only
// one key of a tie is an ordinary parameter. Each other is an alias: its place
// among the parameters stays, with an undefined tensor, which LibTorch passes
// over, and a buffer of the same key holds the tensor, which LibTorch moves,
// saves and loads.
#pragma once

#include <nntidy/module_ref.h>
#include <nntidy/value.h>

namespace nntidy::detail {

bool is_alias(torch::nn::Module &module, const std::string &name);

/// A module's own, as Python's `_parameters` has them.
StateDict parameters_and_aliases(torch::nn::Module &module);

/// The place of a parameter, or of an alias, in the module that registers it.
struct Slot {
  torch::nn::Module *owner;
  std::string name;
  /// The whole key, from the model that was searched.
  std::string key;

  const torch::Tensor &tensor() const;
  bool is_alias() const { return detail::is_alias(*owner, name); }
  void set(torch::Tensor tensor, bool alias) const;

  bool operator==(const Slot &other) const {
    return owner == other.owner && name == other.name;
  }
};

/// A module's own, in the order of their registration.
std::vector<Slot> own_slots(torch::nn::Module &module,
                            const std::string &prefix = {});

/// In Python's order. A layer that is registered twice is listed twice.
std::vector<Slot> slots_of(ModuleRef model);

/// `ParameterList` and `ParameterDict` have no members, and read their slots.
bool is_parameter_container(const torch::nn::Module &module);

/// Puts `tensor` into each of `slots`, and makes all but one of them aliases.
void share_slots(const std::vector<Slot> &slots, const torch::Tensor &tensor);

} // namespace nntidy::detail
