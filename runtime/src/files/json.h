// The JSON of a safetensors header, and of an index of shards.
#pragma once

#include "input.h"

#include <nlohmann/json.hpp>

namespace nntidy::detail {

using Json = nlohmann::json;

/// Walks JSON before anything is built from it, to hold it to the limits
/// and to note the order of its outermost keys.
struct JsonSurvey final : Json::json_sax_t {
  explicit JsonSurvey(const char *what) : what(what) {}

  const char *what;
  std::vector<std::string> keys;
  size_t values = 0, depth = 0;

  bool count() {
    if (++values > max_values)
      past_limit(max_values, " values");
    return true;
  }
  bool open() {
    if (++depth > max_nesting)
      past_limit(max_nesting, " levels of nesting");
    return count();
  }
  bool close() {
    --depth;
    return true;
  }

  bool null() override { return count(); }
  bool boolean(bool) override { return count(); }
  bool number_integer(number_integer_t) override { return count(); }
  bool number_unsigned(number_unsigned_t) override { return count(); }
  bool number_float(number_float_t, const string_t &) override {
    return count();
  }
  bool string(string_t &) override { return count(); }
  bool binary(binary_t &) override { return count(); }
  bool start_object(size_t) override { return open(); }
  bool start_array(size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t &name) override {
    if (depth == 1 && name != "__metadata__")
      keys.push_back(name);
    return true;
  }
  bool parse_error(size_t at, const std::string &,
                   const Json::exception &) override {
    damaged("its ", what, " is not JSON, at byte ", at);
  }
};

} // namespace nntidy::detail
