// What a model registers, in Python's order.
#pragma once

#include "identity.h"

#include <nntidy/state_dict.h>

namespace nntidy::detail {

/// Parents come before their children, and the model's own key is empty. Unlike
/// `named_modules()`, it works on a model that no `shared_ptr` owns. The
/// pointers of a TorchScript module live as long as its `ModuleRef`.
struct ModuleEntry {
  std::string key;
  torch::nn::Module *module;
  bool saved;
};
std::vector<ModuleEntry> modules_of(ModuleRef model);

struct TensorEntry {
  std::string key;
  torch::Tensor tensor;
  bool is_parameter, saved;
};
std::vector<TensorEntry> tensors_of(ModuleRef model);

} // namespace nntidy::detail
