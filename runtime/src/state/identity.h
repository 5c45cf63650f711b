// When two tensors are the same one.
#pragma once

#include <ATen/core/Tensor.h>

#include <unordered_set>

namespace nntidy::detail {

/// Equal for two tensors that show the same elements of the same memory.
using ViewId = std::tuple<const void *, uint64_t, at::ScalarType,
                          std::vector<int64_t>, std::vector<int64_t>>;
inline ViewId view_id(const at::Tensor &tensor) {
  return {tensor.const_data_ptr(), tensor.key_set().raw_repr(),
          tensor.scalar_type(), tensor.sizes().vec(), tensor.strides().vec()};
}

/// Identifies a tensor as an optimizer does.
inline void *identity(const at::Tensor &tensor) {
  return tensor.unsafeGetTensorImpl();
}

inline std::vector<at::Tensor>
without_repeats(std::vector<at::Tensor> tensors) {
  std::unordered_set<void *> seen;
  std::erase_if(tensors, [&](const at::Tensor &each) {
    return !seen.insert(identity(each)).second;
  });
  return tensors;
}

} // namespace nntidy::detail
