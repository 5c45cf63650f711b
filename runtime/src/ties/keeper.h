// Ties in a `torch::nn::Cloneable`. Its `clone()` runs `reset()`, which ties,
// and then gives each child new tensors, which unties. The only code of ours
// that it can be made to run is a child's, so such a model gets one more child.
#pragma once

#include <nntidy/module_ref.h>

namespace nntidy::detail {

/// Sees to it that a tie which `model` has just made is in its clones.
void keep_tie_in_clones(ModuleRef model, torch::Tensor &member);

bool has_tie_keeper(torch::nn::Module &module);

} // namespace nntidy::detail
