#pragma once

#include <ATen/core/Tensor.h>

namespace nntidy::detail {

/// A number for each tensor that nearly any change to its values changes. It is
/// the same on every device.
inline std::vector<int64_t>
fingerprints_of(const std::vector<at::Tensor> &tensors) {
  std::vector<int64_t> sums;
  sums.reserve(tensors.size());
  for (const at::Tensor &tensor : tensors) {
    const auto word = tensor.element_size() >= 4   ? at::kInt
                      : tensor.element_size() == 2 ? at::kShort
                                                   : at::kChar;
    // Narrow words are widened for the sum, so a large tensor goes in pieces.
    const auto words = tensor.detach().contiguous().view(-1).view(word);
    uint64_t sum = 0;
    for (const at::Tensor &piece : words.split(1 << 24))
      sum = sum * 31 + piece.sum(at::kLong).item<int64_t>();
    sums.push_back(static_cast<int64_t>(sum));
  }
  return sums;
}

} // namespace nntidy::detail
