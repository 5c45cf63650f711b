// Turns the calls that PyTorch pickles into the tensors and containers that
// they would have made.
#include "../state/keys.h"
#include "formats.h"
#include "part.h"
#include "pickle.h"
#include "zip.h"

namespace nntidy::detail {
namespace {

class PtReader {
public:
  PtReader(const Pickled &root, const FindStorage &find_storage, size_t budget)
      : root_(root), find_storage_(find_storage), budget_(budget) {}

  Value value_of(const Pickled &node) { return convert(node, {}); }

  std::optional<Entries<Pickled>> entries_of(const Pickled &node) const {
    // The keys on the way to a part do not count against it.
    return PtReader(root_, find_storage_, max_instructions).entries(node, {});
  }

private:
  using Kind = Pickled::Kind;
  using Form = Value::Form;

  /// How deep a value lies, and how long its dotted key is.
  struct Depth {
    size_t levels = 0, key_bytes = 0;
    Depth below(size_t bytes = 0) const {
      return {levels + 1, key_bytes + bytes + 1};
    }
  };

  Value convert(const Pickled &node, Depth depth) {
    if (depth.levels > max_nesting)
      past_limit(max_nesting, " levels of nesting");
    charge(depth.key_bytes + node.text.size());
    switch (node.kind) {
    case Kind::None:
      return {};
    case Kind::Bool:
      return node.integer != 0;
    case Kind::Int:
      return node.integer;
    case Kind::Float:
      return node.real;
    case Kind::String:
      return std::string(node.text);
    case Kind::List: {
      Value::List list;
      for (const Pickled *item : node.items)
        list.push_back(convert(*item, depth.below()));
      return Value(std::move(list))
          .with_form(node.is_tuple ? Form::Tuple : Form::Plain);
    }
    case Kind::Dict:
      return dictionary(node, depth);
    case Kind::Global:
      return dtype_of(node, &Dtype::python)
                 ? Value(name_of(node)).with_form(Form::Dtype)
                 : Value::Object{name_of(node)};
    case Kind::Call:
      return result_of(node, depth);
    case Kind::Persistent:
      return Value::Object{"torch.Storage"};
    case Kind::Other:
      break;
    }
    return Value::Object{std::string(node.text)};
  }

  std::optional<Entries<Pickled>> entries(const Pickled &node, Depth depth) {
    if (depth.levels > max_nesting)
      past_limit(max_nesting, " levels of nesting");
    Entries<Pickled> found;
    if (node.kind == Kind::List) {
      for (const Pickled *item : node.items)
        found.emplace_back(std::to_string(found.size()), item);
      return found;
    }
    const Pickled *mapping = node.kind == Kind::Dict ? &node : nullptr;
    if (node.kind == Kind::Call) {
      const std::string name = name_of(*node.callee);
      if (is_label(name))
        return entries(item(*node.argument, 0), depth.below());
      mapping = mapping_of(node, name);
    }
    const Value keys = mapping ? keys_of(*mapping, depth) : Value();
    if (keys.kind() != Value::Kind::List)
      return std::nullopt;
    for (const Value &key : keys.as_list())
      found.emplace_back(key_text(key), mapping->items[2 * found.size() + 1]);
    return found;
  }

  /// A pickle can name one value many times, so a small one can mean a huge
  /// tree.
  void charge(size_t bytes) {
    spent_ += 1 + bytes / 64;
    if (spent_ > budget_)
      past_limit(budget_, " values");
  }

  static const Pickled &expect(const Pickled &node, Kind kind) {
    if (node.kind != kind)
      damaged("a tensor's description has a part of the wrong type");
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter)
    return node;
  }

  static const Pickled &item(const Pickled &tuple, size_t index) {
    if (index >= expect(tuple, Kind::List).items.size())
      damaged("a tensor's description lacks a part");
    return *tuple.items[index];
  }

  static std::vector<int64_t> integers(const Pickled &tuple) {
    if (expect(tuple, Kind::List).items.size() > max_dimensions)
      past_limit(max_dimensions, " dimensions in a tensor");
    std::vector<int64_t> numbers;
    numbers.reserve(tuple.items.size());
    for (const Pickled *each : tuple.items)
      numbers.push_back(expect(*each, Kind::Int).integer);
    return numbers;
  }

  std::string name_of(const Pickled &node) {
    if (node.kind != Kind::Global)
      return "the result of a call";
    auto name = std::string(node.items[0]->text)
                    .append(".")
                    .append(node.items[1]->text);
    charge(name.size());
    return name;
  }

  static const Dtype *dtype_of(const Pickled &node,
                               std::string_view Dtype::*column) {
    if (node.kind != Kind::Global || node.items[0]->text != "torch")
      return nullptr;
    return find_dtype(column, node.items[1]->text);
  }

  /// A list of the keys, or an `Object` if no `Value::Dict` can have them.
  Value keys_of(const Pickled &node, Depth depth) {
    if (node.items.size() % 2 != 0)
      damaged("a dictionary has a key without a value");
    Value::List keys;
    for (size_t i = 0; i < node.items.size(); i += 2)
      if (!can_be_key(
              keys.emplace_back(convert(*node.items[i], depth.below()))))
        return Value::Object{"dict whose keys are not text or numbers"};
    if (const auto repeated = repeated_key(keys))
      return Value::Object{"dict with the key '" + *repeated + "' twice"};
    return keys;
  }

  Value dictionary(const Pickled &node, Depth depth, Form form = Form::Plain) {
    Value keys = keys_of(node, depth);
    if (keys.kind() == Value::Kind::Object)
      return keys;
    Value::Dict dict = dict_for_keys(keys.as_list());
    for (const Value &key : keys.as_list()) {
      const std::string text = key_text(key);
      dict.insert(text, convert(*node.items[2 * dict.size() + 1],
                                depth.below(text.size())));
    }
    return Value(std::move(dict)).with_form(form);
  }

  /// The node whose items are the keys and values, if `node` is a call that
  /// makes a dictionary. `name` is its callee's.
  static const Pickled *mapping_of(const Pickled &node,
                                   const std::string &name) {
    const auto &arguments = node.argument->items;
    if ((name == "collections.OrderedDict" && arguments.empty()) ||
        (name == "collections.defaultdict" && arguments.size() <= 1))
      return &node;
    if (name == "collections.Counter" && arguments.size() == 1 &&
        arguments[0]->kind == Kind::Dict && node.items.empty())
      return arguments[0];
    // `torch::save` and TorchScript write a module as its attributes.
    if (name.starts_with("__torch__.") && node.state &&
        node.state->kind == Kind::Dict)
      return node.state;
    return nullptr;
  }

  /// These functions only label their first argument.
  static bool is_label(const std::string &name) {
    return name == "torch._utils._rebuild_parameter" ||
           name == "torch._utils._rebuild_parameter_with_state" ||
           name == "torch._utils._rebuild_device_tensor_from_cpu_tensor" ||
           name == "torch.Size" ||
           name == "torch.jit._pickle.restore_type_tag" ||
           (name.starts_with("torch.jit._pickle.build_") &&
            name.ends_with("list"));
  }

  Value shape(const Pickled &arguments, Depth depth) {
    const Pickled &sizes = item(arguments, 0);
    // While a model is traced, its sizes are tensors.
    const bool plain =
        sizes.kind == Kind::List &&
        std::ranges::all_of(sizes.items, [](const Pickled *each) {
          return each->kind == Kind::Int;
        });
    const Value list = convert(sizes, depth.below());
    return plain ? list.with_form(Form::Size) : list;
  }

  /// The arguments are the type, and perhaps an index.
  Value device(const Pickled &arguments) {
    std::string name(expect(item(arguments, 0), Kind::String).text);
    charge(name.size());
    if (arguments.items.size() > 1)
      name +=
          ':' + std::to_string(expect(item(arguments, 1), Kind::Int).integer);
    return Value(std::move(name)).with_form(Form::Device);
  }

  /// The arguments are the storage, the offset, the sizes, the strides, two for
  /// autograd, the dtype if the storage has none, and perhaps some flags.
  Value tensor(const Pickled &arguments, bool untyped) {
    const Pickled &id = *expect(item(arguments, 0), Kind::Persistent).argument;
    const Pickled &type = untyped ? item(arguments, 6) : item(id, 1);
    const Dtype *dtype =
        dtype_of(type, untyped ? &Dtype::python : &Dtype::storage);
    if (!dtype)
      return unknown_tensor(name_of(type));
    const std::string key(expect(item(id, 2), Kind::String).text);
    const auto sizes = integers(item(arguments, 2));
    charge(key.size() + 16 * sizes.size());
    auto made = checked_view(find_storage_(key), dtype->type,
                             expect(item(arguments, 1), Kind::Int).integer,
                             sizes, integers(item(arguments, 3)));
    if (const size_t at = untyped ? 7 : 6; at < arguments.items.size()) {
      const auto &flags = arguments.items[at]->items;
      for (size_t i = 0; i + 1 < std::min<size_t>(flags.size(), 4); i += 2) {
        if (flags[i]->text == "conj" && flags[i + 1]->integer &&
            made.is_complex())
          made._set_conj(true);
        if (flags[i]->text == "neg" && flags[i + 1]->integer)
          made._set_neg(true);
      }
    }
    return made;
  }

  Value rebuilt(const std::string &name, const Pickled &arguments,
                Depth depth) {
    if (name == "torch._utils._rebuild_tensor" ||
        name == "torch._utils._rebuild_tensor_v2")
      return tensor(arguments, /*untyped=*/false);
    if (name == "torch._utils._rebuild_tensor_v3")
      return tensor(arguments, /*untyped=*/true);
    if (name == "torch.Size")
      return shape(arguments, depth);
    if (name == "torch.device")
      return device(arguments);
    if (is_label(name))
      return convert(item(arguments, 0), depth.below());
    return Value::Object{name};
  }

  Value result_of(const Pickled &call, Depth depth) {
    const std::string name = name_of(*call.callee);
    if (const Pickled *mapping = mapping_of(call, name))
      return dictionary(*mapping, depth,
                        name == "collections.Counter" ? Form::Counter
                                                      : Form::Plain);
    // A plain tensor that has attributes, such as an nn.Buffer.
    if (name == "torch._tensor._rebuild_from_type_v2") {
      const std::string type = name_of(item(*call.argument, 1));
      if (type != "torch.Tensor")
        return Value::Object{type};
      return rebuilt(name_of(item(*call.argument, 0)), item(*call.argument, 2),
                     depth);
    }
    if (!call.state || call.state->kind != Kind::Dict)
      return rebuilt(name, *call.argument, depth);
    charge(call.state->items.size());
    const bool module =
        std::ranges::any_of(call.state->items, [](const Pickled *each) {
          return each->text == "_parameters";
        });
    if (module && &call == &root_)
      refuse("it holds a whole model (", name,
             "), which only its Python code can "
             "rebuild. Save the weights alone: torch.save(model.state_dict(), "
             "path).");
    return Value::Object{module ? "a whole " + name + "; save its state_dict()"
                                : name};
  }

  const Pickled &root_;
  const FindStorage &find_storage_;
  size_t budget_, spent_ = 0;
};

/// An archive is the pickle `NAME.pkl`, with its storages in the folder `NAME`.
Value read_archive(const Zip &zip, const std::string &name, Storages &storages,
                   const std::string &part) {
  if (!zip.has(name + ".pkl"))
    refuse("it is a zip archive with no ", name,
           ".pkl, so torch.save did not write it. If it holds a checkpoint, "
           "unpack it first.");
  if (zip.has("byteorder") && zip.read("byteorder") != "little")
    refuse("it comes from a big-endian machine. Load it in Python here, and "
           "save it again.");
  std::unordered_map<std::string, c10::Storage> shared;
  const auto find_storage = [&](const std::string &key) {
    c10::Storage &storage = shared[key];
    if (!storage)
      storage = storages.reserve(zip.locate(name + '/' + key));
    return storage;
  };
  return read_pickled(zip.read(name + ".pkl"), find_storage, part);
}

} // namespace

Value read_pickled(std::string_view pickle, const FindStorage &find_storage,
                   const std::string &part) {
  const Pickle made = unpickle(pickle);
  return part_of(PtReader(*made.root, find_storage, max_values), *made.root,
                 part);
}

Value read_pt(const Input &input, Storages &storages, const std::string &part) {
  return read_archive(Zip(input), "data", storages, part);
}

Value read_pt_extras(const Input &input, Storages &storages) {
  const Zip zip(input);
  Value::Dict extras;
  if (zip.has("constants.pkl"))
    extras.insert("__constants__",
                  read_archive(zip, "constants", storages, ""));
  return extras;
}

} // namespace nntidy::detail
