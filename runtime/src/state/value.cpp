#include "../files/dtypes.h"
#include "keys.h"
#include "text.h"

#include <nntidy/value.h>

#include <charconv>
#include <iomanip>
#include <map>

namespace nntidy {

std::string detail::dtype_name(at::ScalarType dtype) {
  const Dtype *known = find_dtype(&Dtype::type, dtype);
  return known ? std::string(known->python) : c10::toString(dtype);
}

std::string detail::some_of(const std::vector<std::string> &keys) {
  constexpr size_t most = 8;
  std::string text = keys.empty() ? "nothing" : "";
  for (size_t i = 0; i < std::min(keys.size(), most); ++i)
    text += c10::str(i ? ", '" : "'", keys[i], "'");
  if (keys.size() > most)
    text += c10::str(" and ", keys.size() - most, " more");
  return text;
}

std::optional<detail::Difference>
detail::first_difference(const Value &first, const Value &second) {
  std::map<std::string, std::array<std::string, 2>> settings;
  for (const int side : {0, 1})
    (side ? second : first)
        .for_each_leaf([&](const std::string &key, const Value &leaf) {
          settings
              .try_emplace(key,
                           std::array<std::string, 2>{"nothing", "nothing"})
              .first->second[side] = c10::str(leaf);
        });
  for (const auto &[key, sides] : settings)
    if (sides[0] != sides[1])
      return Difference{key, sides[0], sides[1]};
  return std::nullopt;
}

void detail::check_settings(const char *part, const Value &saved,
                            const Value &own) {
  if (const auto found = first_difference(saved, own))
    TORCH_CHECK(false, "The ", part, " was saved with ", found->key, " = ",
                found->first, ", and this one has ", found->second,
                ". Build it as the saved run did, or start a new run from that "
                "run's weights.");
}

Value::Value(at::Tensor tensor) {
  if (tensor.defined())
    data_ = std::move(tensor);
}

Value::Value(List list)
    : data_(std::make_shared<const List>(std::move(list))) {}

Value::Value(Dict dict)
    : data_(std::make_shared<const Dict>(std::move(dict))) {}

Value::Value(const StateDict &state) {
  Dict dict;
  for (const auto &item : state)
    dict.insert(item.key(), item.value());
  *this = std::move(dict);
}

Value Value::from_items(const Items &items) {
  List keys;
  for (const auto &[key, value] : items) {
    TORCH_CHECK(detail::can_be_key(key),
                "A key must be text, a number, a bool or None, but one is ",
                key, ".");
    keys.push_back(key);
  }
  const auto repeated = detail::repeated_key(keys);
  TORCH_CHECK(!repeated, "A dictionary has the key '", *repeated, "' twice.");
  Dict dict = detail::dict_for_keys(keys);
  for (const auto &[key, value] : items)
    dict.insert(detail::key_text(key), value);
  return dict;
}

template <Value::Kind wanted> const auto &Value::get() const {
  static constexpr std::array names = {"None",     "a bool",       "an integer",
                                       "a number", "text",         "a tensor",
                                       "a list",   "a dictionary", "an object"};
  constexpr auto index = static_cast<size_t>(wanted);
  TORCH_CHECK(kind() == wanted, "Expected ", names[index], ", but found ",
              *this, ".");
  return std::get<index>(data_);
}

bool Value::as_bool() const { return get<Kind::Bool>(); }
int64_t Value::as_int() const { return get<Kind::Int>(); }
double Value::as_double() const {
  return kind() == Kind::Int ? as_int() : get<Kind::Double>();
}
const std::string &Value::as_string() const { return get<Kind::String>(); }
const at::Tensor &Value::as_tensor() const { return get<Kind::Tensor>(); }
const Value::List &Value::as_list() const { return *get<Kind::List>(); }
const Value::Dict &Value::as_dict() const { return *get<Kind::Dict>(); }
const Value::Object &Value::as_object() const { return get<Kind::Object>(); }

Value Value::with_form(Form form) const {
  // Each of these throws for another kind.
  if (form == Form::Tuple)
    as_list();
  else if (form == Form::Size)
    std::ranges::for_each(as_list(), &Value::as_int);
  else if (form == Form::Counter)
    as_dict();
  else if (form != Form::Plain)
    as_string();
  Value formed = *this;
  formed.form_ = form;
  return formed;
}

Value::Items Value::items() const {
  Items items;
  for (Value &key : detail::typed_keys(as_dict()))
    items.emplace_back(std::move(key), as_dict()[items.size()].value());
  return items;
}

const Value *Value::find(const std::string &key) const {
  return kind() == Kind::Dict ? as_dict().find(key) : nullptr;
}

const Value &Value::operator[](const std::string &key) const {
  const Value *found = as_dict().find(key);
  TORCH_CHECK(found, "There is no '", key, "'; there is ",
              detail::some_of(as_dict().keys()), ".");
  return *found;
}

void Value::for_each_leaf(
    const std::function<void(const std::string &, const Value &)> &visit,
    const std::string &key) const {
  if (kind() == Kind::Dict) {
    for (const auto &item : as_dict())
      item->for_each_leaf(visit, detail::join_keys(key, item.key()));
  } else if (kind() == Kind::List) {
    for (size_t i = 0; i < as_list().size(); ++i)
      as_list()[i].for_each_leaf(visit,
                                 detail::join_keys(key, std::to_string(i)));
  } else {
    visit(key, *this);
  }
}

StateDict Value::tensors() const {
  StateDict found;
  for_each_leaf([&](const std::string &key, const Value &leaf) {
    const auto subject = [&] { return key.empty() ? "It" : "'" + key + "'"; };
    const auto dtype = detail::unknown_dtype_of(leaf);
    TORCH_CHECK(!dtype, subject(), " has the dtype \"", *dtype,
                "\", which nntidy does not read. Convert it in Python, or take "
                "the other tensors: name a part, or use read_value or "
                "load_state_dict(model, path, nntidy::lenient).");
    TORCH_CHECK(
        leaf.kind() != Kind::Object, subject(), " is ", leaf,
        ", and nntidy runs no code from a file. Name the part that holds "
        "the weights, as in read_state_dict(path, \"model\"), or save only "
        "dense tensors, numbers and text.");
    if (leaf.kind() != Kind::Tensor)
      return;
    TORCH_CHECK(!found.contains(key), "Two tensors have the key '", key,
                "' once their keys are joined by dots. Use read_value.");
    found.insert(key, leaf.as_tensor());
  });
  return found;
}

std::ostream &operator<<(std::ostream &out, const Value &value) {
  switch (value.kind()) {
  case Value::Kind::None:
    return out << "None";
  case Value::Kind::Bool:
    return out << (value.as_bool() ? "True" : "False");
  case Value::Kind::Int:
    return out << value.as_int();
  case Value::Kind::Double: {
    std::array<char, 32> digits{};
    std::to_chars(digits.begin(), digits.end(), value.as_double());
    return out << digits.data();
  }
  case Value::Kind::String:
    return out << std::quoted(value.as_string());
  case Value::Kind::Tensor:
    return out << detail::dtype_name(value.as_tensor().scalar_type()) << ' '
               << value.as_tensor().sizes();
  case Value::Kind::List:
    return out << "a list of " << value.as_list().size();
  case Value::Kind::Dict:
    return out << "a dictionary of " << value.as_dict().size();
  case Value::Kind::Object:
    return out << "a Python object (" << value.as_object().type << ')';
  }
  return out;
}

} // namespace nntidy
