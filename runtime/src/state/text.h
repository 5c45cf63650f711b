// Wording that errors and tables share.
#pragma once

#include <nntidy/value.h>

namespace nntidy::detail {

/// Python's name: `float32`.
std::string dtype_name(at::ScalarType dtype);

/// `'a', 'b' and 7 more`.
std::string some_of(const std::vector<std::string> &keys);

struct Difference {
  std::string key, first, second;
};
/// A key under which two values read differently, if there is one.
std::optional<Difference> first_difference(const Value &first,
                                           const Value &second);

/// Throws unless a `part` is being restored with the numbers and text that it
/// was built with.
void check_settings(const char *part, const Value &saved, const Value &own);

/// The reverse of `Value(tensor)`, which gives nothing for an undefined one.
inline at::Tensor tensor_or_none(const Value &value) {
  return value.is_none() ? at::Tensor() : value.as_tensor();
}

inline std::string join_keys(const std::string &outer,
                             const std::string &inner) {
  return outer.empty() ? inner : outer + '.' + inner;
}

} // namespace nntidy::detail
