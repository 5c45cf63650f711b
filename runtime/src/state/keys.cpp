#include "keys.h"

#include <charconv>
#include <cmath>
#include <iomanip>
#include <unordered_set>

namespace nntidy::detail {
namespace {

constexpr std::string_view text_keys = "Key", integer_keys = "Integer key";

/// `007` and `+7` are only text.
std::optional<int64_t> integer_spelled(const std::string &text) {
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

std::string_view key_type(const Value &key) {
  static constexpr std::array names = {"NoneType", "bool", "int", "float",
                                       "str"};
  if (key.form() == Value::Form::Plain)
    return names.at(static_cast<size_t>(key.kind()));
  return key.form() == Value::Form::Dtype ? "dtype" : "device";
}

Value listed_key(const std::string &type, const std::string &text) {
  if (type == "NoneType")
    return {};
  if (type == "bool")
    return text == "True";
  if (type == "float") {
    double number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
  }
  if (type == "dtype")
    return Value(text).with_form(Value::Form::Dtype);
  if (type == "device")
    return Value(text).with_form(Value::Form::Device);
  return text;
}

Value unlisted_key(const std::string &text, bool integers) {
  const auto number = integers ? integer_spelled(text) : std::nullopt;
  return number ? Value(*number) : Value(text);
}

/// To Python, `1`, `1.0` and `True` are one key.
std::optional<int64_t> whole_number(const Value &key) {
  if (key.kind() == Value::Kind::Bool)
    return key.as_bool();
  if (key.kind() == Value::Kind::Int)
    return key.as_int();
  if (key.kind() == Value::Kind::Double && std::abs(key.as_double()) < 0x1p63 &&
      std::trunc(key.as_double()) == key.as_double())
    return static_cast<int64_t>(key.as_double());
  return std::nullopt;
}

} // namespace

std::string key_text(const Value &key) {
  if (key.kind() == Value::Kind::Int)
    return std::to_string(key.as_int());
  return key.kind() == Value::Kind::String ? key.as_string() : c10::str(key);
}

std::optional<std::string> repeated_key(const Value::List &keys) {
  std::unordered_set<std::string> texts;
  std::unordered_set<int64_t> numbers;
  for (const Value &key : keys) {
    const auto number = whole_number(key);
    if (!texts.insert(key_text(key)).second ||
        (number && !numbers.insert(*number).second))
      return key_text(key);
  }
  return std::nullopt;
}

Value::Dict dict_for_keys(const Value::List &keys) {
  const bool integers = std::ranges::any_of(
      keys, [](const Value &key) { return key.kind() == Value::Kind::Int; });
  std::string listed;
  for (const Value &key : keys)
    if (const std::string text = key_text(key);
        key_type(key) != key_type(unlisted_key(text, integers)))
      listed += c10::str(listed.empty() ? " (" : " ", key_type(key), ' ',
                         std::quoted(text));
  return Value::Dict(c10::str(integers ? integer_keys : text_keys, listed,
                              listed.empty() ? "" : ")"));
}

Value::List typed_keys(const Value::Dict &dict) {
  const std::string &description = dict.key_description();
  const size_t open = description.find(" (");
  const std::string heading = description.substr(0, open);
  const bool integers = heading == integer_keys;
  std::unordered_map<std::string, Value> listed;
  if (open != description.npos && (integers || heading == text_keys)) {
    std::istringstream words(description.substr(open + 2));
    for (std::string type, text; words >> type >> std::quoted(text);)
      listed[text] = listed_key(type, text);
  }
  Value::List keys;
  keys.reserve(dict.size());
  for (const auto &item : dict) {
    const auto found = listed.find(item.key());
    keys.push_back(found != listed.end() ? found->second
                                         : unlisted_key(item.key(), integers));
  }
  return keys;
}

} // namespace nntidy::detail
