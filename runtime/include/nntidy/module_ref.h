#pragma once

#include <torch/torch.h>

namespace nntidy {

namespace detail {
/// A `torch::nn::Module` with the tensors, the children and the mode of
/// `script`.
std::shared_ptr<torch::nn::Module>
stand_in_for(const torch::jit::Module &script);
} // namespace detail

/// A module as an argument, in whichever way the caller holds it: `model`,
/// `*model`, `this` or a smart pointer. It does not keep the module alive.
///
/// It takes a `torch::jit::Module` too. `*` and `->` then give a stand-in,
/// which lives as long as a copy of this does.
class ModuleRef {
public:
  // A module's constness does not reach its tensors or its children.
  ModuleRef(const torch::nn::Module &module)
      : module_(const_cast<torch::nn::Module *>(&module)) {}

  template <std::derived_from<torch::jit::Module> Script>
  ModuleRef(const Script &script)
      : stand_in_(detail::stand_in_for(script)), module_(stand_in_.get()) {}

  template <typename Pointer>
    requires requires(const Pointer &pointer) {
      { &*pointer } -> std::convertible_to<const torch::nn::Module *>;
    } || requires(const Pointer &pointer) {
      { &*pointer } -> std::convertible_to<const torch::jit::Module *>;
    }
  ModuleRef(const Pointer &pointer) : ModuleRef(checked(pointer)) {}

  torch::nn::Module &operator*() const { return *module_; }
  torch::nn::Module *operator->() const { return module_; }

private:
  template <typename Pointer>
  static const auto &checked(const Pointer &pointer) {
    TORCH_CHECK(static_cast<bool>(pointer),
                "The module is null. Construct it first.");
    return *pointer;
  }

  std::shared_ptr<torch::nn::Module> stand_in_;
  torch::nn::Module *module_;
};

} // namespace nntidy
