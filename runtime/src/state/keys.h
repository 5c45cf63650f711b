// The keys of a dictionary that are not text.
//
// A `Value::Dict` is LibTorch's `OrderedDict`, and has every key as text. Its
// `key_description()` is the one thing beside the items that a copy of it
// keeps, so the keys' types are noted there, and outlast a user's edits:
//
//     Key                          all are text
//     Integer key                  those that spell an integer are integers
//     Integer key (str "1" float "0.5")   the same, but for the keys listed
#pragma once

#include <nntidy/value.h>

namespace nntidy::detail {

/// Whether it is `None`, a bool, a number or text.
inline bool can_be_key(const Value &key) {
  return key.kind() <= Value::Kind::String;
}

/// The text by which `key` is looked up.
std::string key_text(const Value &key);

/// The text of a key that one before it has too, or that Python finds equal to
/// one before it.
std::optional<std::string> repeated_key(const Value::List &keys);

/// An empty dictionary that knows the types of `keys`.
Value::Dict dict_for_keys(const Value::List &keys);

/// The keys of `dict`, each with its type.
Value::List typed_keys(const Value::Dict &dict);

} // namespace nntidy::detail
