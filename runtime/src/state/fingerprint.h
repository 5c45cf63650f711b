#pragma once

#include <ATen/Functions.h>

namespace nntidy::detail {

/// A number for each tensor that nearly any change to its values, or to their
/// order, changes. It is the same on every device.
inline std::vector<int64_t>
fingerprints_of(const std::vector<at::Tensor> &tensors) {
  std::vector<int64_t> sums;
  sums.reserve(tensors.size());
  for (const at::Tensor &tensor : tensors) {
    const auto word = tensor.element_size() >= 4   ? at::kInt
                      : tensor.element_size() == 2 ? at::kShort
                                                   : at::kChar;
    const auto words = tensor.detach().contiguous().view(-1).view(word);
    // The words are widened, so a large tensor goes in pieces.
    const int64_t length = std::clamp<int64_t>(words.numel(), 1, 1 << 20);
    const auto places =
        at::arange(1, length + 1, words.options().dtype(at::kLong));
    uint64_t sum = 0;
    for (const at::Tensor &piece : words.split(length))
      sum = sum * 31 +
            (piece * places.slice(0, 0, piece.numel())).sum().item<int64_t>();
    sums.push_back(static_cast<int64_t>(sum));
  }
  return sums;
}

} // namespace nntidy::detail
