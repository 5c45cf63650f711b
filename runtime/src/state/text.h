// Wording that errors and tables share.
#pragma once

#include <nntidy/value.h>

namespace nntidy::detail {

/// Python's name: `float32`.
std::string dtype_name(at::ScalarType dtype);

/// `'a', 'b' and 7 more`.
std::string some_of(const std::vector<std::string> &keys);

/// Throws unless a `part` is being restored with the numbers and text that it
/// was built with.
void check_settings(const char *part, const Value &saved, const Value &own);

inline std::string join_keys(const std::string &outer,
                             const std::string &inner) {
  return outer.empty() ? inner : outer + '.' + inner;
}

} // namespace nntidy::detail
