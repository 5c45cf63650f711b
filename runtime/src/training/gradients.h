#pragma once

#include <ATen/core/Tensor.h>

namespace nntidy::detail {

using GradientLists = std::vector<std::vector<at::Tensor>>;

/// In lists of one device and dtype, which is what the fast kernels take. A
/// sparse gradient is there by its values.
GradientLists gradients_of(const std::vector<at::Tensor> &parameters);

void scale_gradients(const GradientLists &lists, const at::Tensor &factor);

/// How many steps the scalers of this process have skipped.
int64_t skipped_steps();

} // namespace nntidy::detail
