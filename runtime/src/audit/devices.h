#pragma once

#include "../state/tensors.h"

namespace nntidy::detail {

/// The device of most of the elements.
c10::Device main_device(const std::vector<TensorEntry> &tensors);

} // namespace nntidy::detail
