// nntidy-checkpoint: looks into files of tensors.
#include <nntidy/state_dict.h>

#include <csignal>
#include <iostream>
#include <map>
#include <span>

namespace {

constexpr auto usage = R"(Usage: nntidy-checkpoint inspect FILE [PART]
       nntidy-checkpoint diff [--schema] FILE [PART] -- FILE [PART]
       nntidy-checkpoint diff [--schema] FILE FILE

  inspect  list the keys, dtypes and shapes, and the numbers and text beside them
  diff     list the keys, shapes, dtypes and values that differ;
           --schema leaves the values unread

FILE is from torch.save, safetensors, torch::save or nntidy. PART is a key in it,
such as "model" or "optimizer_states.0". The exit code is 0, 1 if the files differ,
or 2 on an error, or if no difference was found but something could not be compared.
)";

using Words = std::span<const std::string>;

/// A file's text must not steer the terminal.
std::string printable(const std::string &text, bool keep_lines = false) {
  std::string safe;
  for (const unsigned char each : text)
    if (std::iscntrl(each) && !(keep_lines && each == '\n'))
      safe += c10::str("\\x", std::hex, each >> 4, each & 15);
    else
      safe += static_cast<char>(each);
  return safe;
}

std::string part_in(Words operand) {
  return operand.size() > 1 ? operand[1] : "";
}

nntidy::Value read(Words operand, bool schema) {
  const std::string part = part_in(operand);
  return schema ? nntidy::read_schema(operand[0], part)
                : nntidy::read_value(operand[0], part);
}

int inspect(Words operand) {
  std::vector<std::pair<std::string, std::string>> rows;
  size_t width = 0, tensors = 0, elements = 0, bytes = 0;
  read(operand, /*schema=*/true)
      .for_each_leaf([&](const std::string &key, const nntidy::Value &leaf) {
        rows.emplace_back(printable(key), printable(c10::str(leaf)));
        width = std::max(width, rows.back().first.size());
        if (leaf.kind() != nntidy::Value::Kind::Tensor)
          return;
        ++tensors;
        elements += leaf.as_tensor().numel();
        bytes += leaf.as_tensor().nbytes();
      });
  for (const auto &[key, text] : rows)
    std::cout << key << std::string(width - key.size() + 2, ' ') << text
              << '\n';
  std::cout << tensors << " tensors, " << elements << " elements, " << bytes
            << " bytes\n";
  return 0;
}

/// Empty if they are equal. A NaN equals another.
std::string value_change(const at::Tensor &first, const at::Tensor &second) {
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
  const auto dtype = first.is_complex() || second.is_complex()
                         ? at::kComplexDouble
                         : at::kDouble;
  const auto a = first.to(dtype), b = second.to(dtype);
  const auto gaps =
      (a - b).abs().masked_select(a.ne(b) & ~(a.isnan() & b.isnan()));
  if (gaps.numel() == 0)
    return first.scalar_type() == second.scalar_type() ? "in bits alone" : "";
  return c10::str(gaps.numel(), " of ", a.numel(), " elements, by at most ",
                  gaps.max().item<double>());
}

/// What is compared of a file, under dotted keys.
struct Contents {
  using Value = nntidy::Value;

  Contents(Words operand, bool schema) : path(operand[0]), schema(schema) {
    add(read(operand, schema), "");
    if (part_in(operand).empty())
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
  /// The last key of each path as Python has it, which tells `0` from `"0"`.
  std::map<std::string, std::string> typed_keys;
};

int compare(Words first, Words second, bool schema) {
  Contents expected(first, schema), found(second, schema);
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
        !schema && other && other->sizes() == item->sizes())
      print(item.key(), value_change(item.value(), *other));
  auto keys = expected.others;
  keys.insert(found.others.begin(), found.others.end());
  for (const auto &[key, text] : keys)
    if (expected.other(key) != found.other(key))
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

int run(std::vector<std::string> words) {
  if (std::ranges::count(words, "--help") || std::ranges::count(words, "-h")) {
    std::cout << usage;
    return 0;
  }
  const bool schema = std::erase(words, "--schema") != 0;
  const std::string command = words.empty() ? "" : words[0];
  const Words operands = Words(words).subspan(words.empty() ? 0 : 1);
  const auto is_operand = [](Words each) {
    return each.size() == 1 || each.size() == 2;
  };
  const auto divider = std::ranges::find(operands, "--");
  if (command == "inspect" && is_operand(operands))
    return inspect(operands);
  if (command == "diff" && divider == operands.end() && operands.size() == 2)
    return compare(operands.first(1), operands.last(1), schema);
  if (command == "diff" && divider != operands.end()) {
    const Words first(operands.begin(), divider),
        second(divider + 1, operands.end());
    if (is_operand(first) && is_operand(second))
      return compare(first, second, schema);
  }
  std::cerr << usage;
  return 2;
}

} // namespace

int main(int argc, char **argv) {
  // A closed pipe or a limit on a file's size then fails the write, where it
  // would end the process with no message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int code = run({argv + 1, argv + argc});
    TORCH_CHECK(std::cout.flush(),
                "Cannot write the output: its disk is full, or it was closed.");
    return code;
  } catch (const c10::Error &error) {
    std::cerr << "nntidy-checkpoint: error: " << printable(error.msg(), true)
              << '\n';
  } catch (const std::exception &error) {
    std::cerr << "nntidy-checkpoint: error: " << error.what() << '\n';
  }
  return 2;
}
