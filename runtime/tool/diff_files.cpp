#include "diff_files.h"
#include "printable.h"

#include <nntidy/state_dict.h>

#include <iostream>
#include <map>

namespace {

/// Empty if they agree.
std::string value_change(const at::Tensor &first, const at::Tensor &second,
                         const std::optional<Tolerance> &tolerance) {
  const auto bits = [](const at::Tensor &tensor) {
    return tensor.resolve_conj()
        .resolve_neg()
        .reshape(-1)
        .clone(at::MemoryFormat::Contiguous)
        .view(at::kByte);
  };
  if (first.scalar_type() == second.scalar_type() &&
      bits(first).equal(bits(second)))
    return {};
  const Gap gap(first, second, tolerance.value_or(Tolerance()));
  if (gap.beyond > 0)
    return c10::str(gap);
  const bool bits_count = first.scalar_type() == second.scalar_type() &&
                          !(tolerance && is_inexact(first));
  return bits_count ? "in bits alone" : "";
}

/// What is compared of a file, under dotted keys.
struct Contents {
  using Value = nntidy::Value;

  explicit Contents(const Operand &operand)
      : path(operand.path), schema(operand.schema) {
    add(operand.value, "");
    if (operand.part.empty())
      extras = nntidy::read_extras(path);
  }

  void add(const Value &value, const std::string &key) {
    const auto below = [&](const std::string &inner) {
      return key.empty() ? inner : key + '.' + inner;
    };
    // An empty dictionary counts as nothing, since `torch::save` writes one for
    // each layer without weights.
    if (value.kind() == Value::Kind::Dict) {
      size_t index = 0;
      for (const auto &[typed, item] : value.items()) {
        const std::string inner = below(value.as_dict()[index++].key());
        if (!schema)
          typed_keys[inner] = c10::str(typed);
        add(item, inner);
      }
    } else if (value.kind() == Value::Kind::List && !value.as_list().empty()) {
      for (size_t i = 0; i < value.as_list().size(); ++i)
        add(value.as_list()[i], below(std::to_string(i)));
    } else {
      add_leaf(value, key);
    }
  }

  void add_leaf(const Value &leaf, const std::string &key) {
    if (leaf.kind() == Value::Kind::Tensor) {
      TORCH_CHECK(!tensors.contains(printable(key)), "In '", path,
                  "', two tensors have the key '", key,
                  "' once their keys are joined by dots.");
      tensors.insert(printable(key), leaf.as_tensor());
      return;
    }
    if (leaf.kind() == Value::Kind::Object) {
      complete = false;
      std::cerr << printable(c10::str("nntidy-checkpoint: '", key, "' is ",
                                      leaf, ", which is not compared"))
                << '\n';
    }
    // `a.b` may be both a key and a path.
    if (leaf.kind() == Value::Kind::Double && !others.contains(key))
      numbers[key] = leaf.as_double();
    else
      numbers.erase(key);
    if (std::string *text = schema ? nullptr : &others[key])
      *text += c10::str(text->empty() ? "" : " and ", leaf);
  }

  /// Constants are weights, so they always count. Metadata counts only if
  /// `other` has a place for it, so that weights can match across formats.
  void add_extras(const Contents &other) {
    const bool notes_count = other.extras.find("__metadata__") != nullptr;
    extras.for_each_leaf([&](const std::string &key, const Value &leaf) {
      // `format` names the library that wrote the file, and some write none.
      if (!key.starts_with("__metadata__") ||
          (notes_count && key != "__metadata__.format"))
        add_leaf(leaf, key);
    });
  }

  std::string other(const std::string &key) const {
    return others.contains(key) ? others.at(key) : "nothing";
  }

  std::string path;
  bool schema;
  /// False if something in it could not be read.
  bool complete = true;
  /// What `read_extras` gives, unless a part was named.
  Value extras = Value::Dict();
  nntidy::StateDict tensors;
  /// Everything else, as text.
  std::map<std::string, std::string> others;
  /// Those of `others` that are floating point.
  std::map<std::string, double> numbers;
  /// The last key of each path as Python has it, which tells `0` from `"0"`.
  std::map<std::string, std::string> typed_keys;
};

} // namespace

int diff_files(const Operand &first, const Operand &second,
               const std::optional<Tolerance> &tolerance) {
  Contents expected(first), found(second);
  expected.add_extras(found);
  found.add_extras(expected);
  const auto differences = nntidy::diff(expected.tensors, found.tensors);
  std::cout << differences;
  size_t changes = 0;
  const auto print = [&](const std::string &key, const std::string &change) {
    if (!change.empty())
      std::cout << (changes++ ? "" : "Different values:\n") << "  "
                << printable(key) << ": " << printable(change) << '\n';
  };
  for (const auto &item : expected.tensors)
    if (const at::Tensor *other = found.tensors.find(item.key());
        !first.schema && other && other->sizes() == item->sizes())
      print(item.key(), value_change(item.value(), *other, tolerance));
  const auto is_tolerated = [&](const std::string &key) {
    return tolerance && expected.numbers.contains(key) &&
           found.numbers.contains(key) &&
           tolerance->accepts(expected.numbers[key], found.numbers[key]);
  };
  auto keys = expected.others;
  keys.insert(found.others.begin(), found.others.end());
  for (const auto &[key, text] : keys)
    if (expected.other(key) != found.other(key) && !is_tolerated(key))
      print(key, expected.other(key) + " -> " + found.other(key));
  for (const auto &[key, typed] : expected.typed_keys)
    if (const auto other = found.typed_keys.find(key);
        other != found.typed_keys.end() &&
        typed.starts_with('"') != other->second.starts_with('"'))
      print(key, c10::str("the key ", typed, " -> the key ", other->second));
  if (!differences.empty() || changes > 0)
    return 1;
  TORCH_CHECK(expected.complete && found.complete,
              "Cannot tell whether the files are the same: they differ in "
              "nothing but, perhaps, what was not compared. Name the parts to "
              "compare, as in: diff FILE model -- FILE model");
  return 0;
}
