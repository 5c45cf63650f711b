// One parameter under two keys.
#pragma once

#include <nntidy/module_ref.h>

namespace nntidy {

/// Python's `self.head.weight = self.embed.weight`, for any module:
///
///     nntidy::tie(*this, head->weight, embed->weight);
///
/// Both must be registered parameters of `model`, at any depth, and `tied` must
/// be the member that `forward` reads. It becomes `source`, or may be so
/// already. As in Python, `parameters()` then lists the tensor once, under its
/// first key, and `state_dict` under both. The tie lasts through `to()`,
/// loading and `clone()`; a `torch::nn::Cloneable` makes it in `reset()`.
void tie(ModuleRef model, torch::Tensor &tied, const torch::Tensor &source);

} // namespace nntidy
