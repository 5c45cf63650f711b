#pragma once

#include <torch/torch.h>

namespace nntidy {

/// A module as an argument, in whichever way the caller holds it: `model`,
/// `*model`, `this` or a smart pointer. It does not keep the module alive.
class ModuleRef {
public:
  // A module's constness does not reach its tensors or its children.
  ModuleRef(const torch::nn::Module &module)
      : module_(const_cast<torch::nn::Module *>(&module)) {}

  template <typename Pointer>
    requires requires(const Pointer &pointer) {
      { &*pointer } -> std::convertible_to<const torch::nn::Module *>;
    }
  ModuleRef(const Pointer &pointer) : ModuleRef(checked(pointer)) {}

  torch::nn::Module &operator*() const { return *module_; }
  torch::nn::Module *operator->() const { return module_; }

private:
  template <typename Pointer>
  static const torch::nn::Module &checked(const Pointer &pointer) {
    TORCH_CHECK(static_cast<bool>(pointer),
                "The module is null. Construct it first.");
    return *pointer;
  }

  torch::nn::Module *module_;
};

} // namespace nntidy
