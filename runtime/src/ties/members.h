// The variables that `forward` reads its tensors from. The registry has only
// copies of them, so a tie must change both.
#pragma once

#include "slots.h"

namespace nntidy::detail {

using TensorMembers = std::vector<torch::Tensor *>;

/// Those that can be found: of LibTorch's layers, and of generated classes.
TensorMembers members_of(ModuleRef model);

/// Null unless `slot` is the weight or the bias of one of LibTorch's layers.
torch::Tensor *member_for(const Slot &slot);

bool any_holds(const TensorMembers &members, const torch::Tensor &tensor);

void rebind_members(const TensorMembers &members, torch::Tensor from,
                    const torch::Tensor &to);

} // namespace nntidy::detail
