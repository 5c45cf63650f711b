// Wording that errors and tables share.
#pragma once

#include <ATen/core/Tensor.h>

namespace nntidy::detail {

/// Python's name: `float32`.
std::string dtype_name(at::ScalarType dtype);

/// `'a', 'b' and 7 more`.
std::string some_of(const std::vector<std::string> &keys);

inline std::string join_keys(const std::string &outer,
                             const std::string &inner) {
  return outer.empty() ? inner : outer + '.' + inner;
}

} // namespace nntidy::detail
