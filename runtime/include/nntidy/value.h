// What a saved file holds.
#pragma once

#include <ATen/core/Tensor.h>
#include <torch/ordered_dict.h>

#include <concepts>
#include <variant>

namespace nntidy {

/// Tensors by key, in order. It is the type of `named_parameters()`.
using StateDict = torch::OrderedDict<std::string, at::Tensor>;

/// Nothing, a number, text, a tensor, or a list or dictionary of values.
///
///     nntidy::Value saved = nntidy::Value::Dict{{"epoch", 3}, {"note", "ok"}};
///     int64_t epoch = saved["epoch"].as_int();
///
/// A value does not change, and its copies share their tensors. Asking for
/// another type or for a missing key throws an error that says what is there.
///
/// A Python dictionary's keys may be numbers, as an optimizer's are. They are
/// looked up as text, `saved["state"]["0"]`, and are written as numbers again,
/// also from an edited copy of `as_dict()`.
class Value {
public:
  using List = std::vector<Value>;
  using Dict = torch::OrderedDict<std::string, Value>;
  /// A dictionary's keys, with the types that Python sees, and its values.
  using Items = std::vector<std::pair<Value, Value>>;

  /// Stands for a Python object that only running its code could rebuild.
  struct Object {
    std::string type;
  };

  Value() = default;
  template <std::same_as<bool> T> Value(T flag) : data_(flag) {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Value(T number) : data_(static_cast<int64_t>(number)) {}
  Value(double number) : data_(number) {}
  Value(std::string text) : data_(std::move(text)) {}
  Value(const char *text) : data_(std::string(text)) {}
  /// An undefined tensor gives nothing, as Python's `None`.
  Value(at::Tensor tensor);
  Value(List list);
  Value(Dict dict);
  Value(const StateDict &state);
  Value(Object object) : data_(std::move(object)) {}
  template <std::convertible_to<Value> T>
  Value(const std::vector<T> &each) : Value(List(each.begin(), each.end())) {}

  /// A dictionary whose keys may also be numbers, bools or `None`:
  /// `Value::from_items({{0, first}, {1, second}})`. Throws if two keys read
  /// the same, as `0` and `"0"` do.
  static Value from_items(const Items &items);

  enum class Kind {
    None,
    Bool,
    Int,
    Double,
    String,
    Tensor,
    List,
    Dict,
    Object
  };
  Kind kind() const { return static_cast<Kind>(data_.index()); }
  bool is_none() const { return kind() == Kind::None; }

  /// The Python type that a list, a dictionary or text is written as.
  enum class Form {
    Plain,
    Tuple,   ///< A list.
    Size,    ///< A list of integers, as a `torch.Size`.
    Counter, ///< A dictionary, as a `collections.Counter`.
    Dtype,   ///< Text such as `torch.float32`.
    Device   ///< Text such as `cuda:1`.
  };
  Form form() const { return form_; }
  /// `Value(Value::List{0.9, 0.999}).with_form(Value::Form::Tuple)`. Throws if
  /// the form is for another kind.
  [[nodiscard]] Value with_form(Form form) const;

  bool as_bool() const;
  int64_t as_int() const;
  /// Takes an integer too.
  double as_double() const;
  const std::string &as_string() const;
  const at::Tensor &as_tensor() const;
  const List &as_list() const;
  const Dict &as_dict() const;
  const Object &as_object() const;

  /// What `from_items` takes, to build a dictionary like this one.
  Items items() const;

  const Value &operator[](const std::string &key) const;

  /// Null unless this is a dictionary with `key`.
  const Value *find(const std::string &key) const;

  /// Calls `visit` on everything in it that is neither a list nor a dictionary,
  /// with a key such as `optimizer.param_groups.0.lr`.
  void for_each_leaf(
      const std::function<void(const std::string &, const Value &)> &visit,
      const std::string &key = {}) const;

  /// Its tensors under those keys. Throws if there is an `Object`, which might
  /// hold more.
  StateDict tensors() const;

private:
  template <Kind wanted> const auto &get() const;

  std::variant<std::monostate, bool, int64_t, double, std::string, at::Tensor,
               std::shared_ptr<const List>, std::shared_ptr<const Dict>, Object>
      data_;
  Form form_ = Form::Plain;
};

/// A summary on one line: `float32 [4, 2]`, `0.001` or `a list of 3`.
std::ostream &operator<<(std::ostream &out, const Value &value);

/// Something with state that a `Checkpoint` can hold.
class Stateful {
public:
  virtual ~Stateful() = default;
  virtual Value state_dict() const = 0;

  /// Throws if `state` does not fit.
  virtual void load_state_dict(const Value &state) = 0;
};

} // namespace nntidy
