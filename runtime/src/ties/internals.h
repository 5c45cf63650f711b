#pragma once

#include <torch/nn/cloneable.h>

namespace nntidy::detail {
struct InternalsTag;
using Internals = torch::nn::Cloneable<InternalsTag>;
} // namespace nntidy::detail

/// LibTorch has no call that takes back a registered tensor. Every `Cloneable`
/// is a friend of `Module`, and so is this one.
template <> class torch::nn::Cloneable<nntidy::detail::InternalsTag> {
public:
  static auto &parameters(Module &module) { return module.parameters_; }
  static auto &buffers(Module &module) { return module.buffers_; }
  static auto &children(Module &module) { return module.children_; }

  static void clone_into(Module &copy, Module &original,
                         const std::optional<Device> &device) {
    copy.clone_(original, device);
  }
};
