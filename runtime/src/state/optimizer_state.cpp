#include "optimizer_state.h"
#include "identity.h"
#include "optimizer_fields.h"
#include "text.h"

namespace nntidy::detail {
namespace {

using torch::optim::Optimizer;
using torch::optim::OptimizerOptions;

template <typename T> Value encode_field(const T &field) {
  if constexpr (requires { field.has_value(); })
    return field ? encode_field(*field) : Value();
  else if constexpr (one_of<T, std::tuple<double, double>>)
    return Value::List{std::get<0>(field), std::get<1>(field)};
  else if constexpr (one_of<T, std::deque<at::Tensor>>)
    return Value::List(field.begin(), field.end());
  else
    return field;
}

using Place = std::function<at::Tensor(const at::Tensor &)>;

template <typename T>
void decode_field(const Value &saved, T &field, const Place &place) {
  if constexpr (requires { field.has_value(); }) {
    field.reset();
    if (!saved.is_none())
      decode_field(saved, field.emplace(), place);
  } else if constexpr (one_of<T, std::tuple<double, double>>) {
    TORCH_CHECK(saved.as_list().size() == 2, "Expected two betas, but found ",
                saved, ".");
    field = {saved.as_list()[0].as_double(), saved.as_list()[1].as_double()};
  } else if constexpr (one_of<T, std::deque<at::Tensor>,
                              std::vector<at::Tensor>>) {
    for (const Value &each : saved.as_list())
      decode_field(each, field.emplace_back(), place);
  } else if constexpr (one_of<T, at::Tensor>) {
    field = saved.is_none() ? at::Tensor() : place(saved.as_tensor());
  } else if constexpr (one_of<T, std::string>) {
    field = saved.as_string();
  } else if constexpr (one_of<T, bool>) {
    field = saved.as_bool();
  } else if constexpr (one_of<T, int64_t>) {
    field = saved.as_int();
  } else {
    field = saved.as_double();
  }
}

/// What can be done with one of LibTorch's optimizers.
struct Codec {
  const char *name;
  const std::type_info &options, &state;
  /// Its state is one vector for all the parameters in their order.
  bool flat;
  Value::Dict (*save_options)(OptimizerOptions &), (*save_state)(ParamState &);
  std::unique_ptr<OptimizerOptions> (*load_options)(const Value &,
                                                    const Place &);
  std::unique_ptr<ParamState> (*load_state)(const Value &, const Place &);
  std::unique_ptr<ParamState> (*new_state)();
};

template <typename Fields, typename Base>
Value::Dict encode_fields(Base &base) {
  Value::Dict saved;
  visit_fields(static_cast<Fields &>(base), [&](const char *name, auto &field) {
    saved.insert(name, encode_field(field));
  });
  return saved;
}

template <typename Fields, typename Base>
std::unique_ptr<Base> decode_fields(const Value &saved, const Place &place) {
  std::unique_ptr<Fields> made;
  if constexpr (std::is_default_constructible_v<Fields>)
    made = std::make_unique<Fields>();
  else
    made = std::make_unique<Fields>(/*lr=*/0.0);
  visit_fields(*made, [&](const char *name, auto &field) {
    decode_field(saved[name], field, place);
  });
  return made;
}

template <typename Options, typename State>
Codec make_codec(const char *name, bool flat = false) {
  return {name,
          typeid(Options),
          typeid(State),
          flat,
          encode_fields<Options, OptimizerOptions>,
          encode_fields<State, ParamState>,
          decode_fields<Options, OptimizerOptions>,
          decode_fields<State, ParamState>,
          []() -> std::unique_ptr<ParamState> {
            return std::make_unique<State>();
          }};
}

/// The codec whose options or state are of the class `type`, or null.
const Codec *find_codec(const std::type_info &type) {
  using namespace torch::optim;
  static const Codec codecs[] = {
      make_codec<SGDOptions, SGDParamState>("SGD"),
      make_codec<AdamOptions, AdamParamState>("Adam"),
      make_codec<AdamWOptions, AdamWParamState>("AdamW"),
      make_codec<AdagradOptions, AdagradParamState>("Adagrad"),
      make_codec<RMSpropOptions, RMSpropParamState>("RMSprop"),
      make_codec<LBFGSOptions, LBFGSParamState>("LBFGS", /*flat=*/true),
  };
  for (const Codec &codec : codecs)
    if (type == codec.options || type == codec.state)
      return &codec;
  return nullptr;
}

template <typename Object> const Codec *find_codec(const Object *object) {
  return object ? find_codec(typeid(*object)) : nullptr;
}

const Codec &codec_of(const Optimizer &optimizer) {
  const Codec *codec = find_codec(&optimizer.defaults());
  const auto known = [&](const auto &entry) {
    return find_codec(entry.second.get()) == codec;
  };
  TORCH_CHECK(codec && std::all_of(optimizer.state().begin(),
                                   optimizer.state().end(), known),
              "A checkpoint does not know the state of ",
              c10::demangle(typeid(optimizer).name()),
              ". Derive it from nntidy::Stateful as well.");
  for (const auto &group : optimizer.param_groups())
    TORCH_CHECK(find_codec(&group.options()) == codec, "A group of ",
                codec->name, " has the options of another optimizer.");
  return *codec;
}

/// The names of each group's parameters. Tied weights go by their first.
std::vector<std::vector<std::string>> group_names(const Optimizer &optimizer,
                                                  const StateDict &parameters) {
  std::unordered_map<void *, std::string> names;
  for (const auto &item : parameters)
    names.try_emplace(identity(item.value()), item.key());
  std::vector<std::vector<std::string>> groups;
  for (const auto &group : optimizer.param_groups()) {
    auto &listed = groups.emplace_back();
    for (const auto &tensor : group.params()) {
      const auto name = names.find(identity(tensor));
      TORCH_CHECK(
          name != names.end(), "The optimizer owns a tensor (", Value(tensor),
          ") that is not a parameter of the checkpoint's models, so it would "
          "be "
          "lost. Register it, or add its model; nntidy::audit tells more.");
      listed.push_back(name->second);
    }
  }
  return groups;
}

/// The saved group that has just the parameters `names`.
const Value &matching_group(const Value::List &saved,
                            const std::vector<std::string> &names, size_t index,
                            bool in_order) {
  const std::set<std::string> wanted(names.begin(), names.end());
  // The same position first, since groups without parameters look alike.
  for (size_t i = 0; i < saved.size(); ++i) {
    const Value &group = saved[(index + i) % saved.size()];
    std::vector<std::string> has;
    for (const Value &name : group["params"].as_list())
      has.push_back(name.as_string());
    if (in_order ? has == names : std::set(has.begin(), has.end()) == wanted)
      return group;
  }
  C10_THROW_ERROR(
      Error,
      c10::str(
          "No saved group has just the parameters of the optimizer's group ",
          index, " (", some_of(names), ")", in_order ? ", in that order" : "",
          ". Build the optimizer as the saved run did."));
}

std::unique_ptr<ParamState> placed_state(const Codec &codec, const Value &saved,
                                         const std::string &name,
                                         const at::Tensor &parameter) {
  return codec.load_state(saved, [&](const at::Tensor &tensor) {
    if (codec.flat)
      return tensor.to(parameter.device(), parameter.scalar_type(), false,
                       /*copy=*/true);
    TORCH_CHECK(tensor.sizes() == parameter.sizes(), "The state of '", name,
                "' has the shape ", tensor.sizes(), ", and the parameter ",
                parameter.sizes(), ".");
    return at::empty_like(parameter.detach()).copy_(tensor);
  });
}

ParamState *kept_for(Optimizer &optimizer, const at::Tensor &parameter) {
  const auto found = optimizer.state().find(identity(parameter));
  return found == optimizer.state().end() ? nullptr : found->second.get();
}

} // namespace

std::vector<at::Tensor> parameters_of(const Optimizer &optimizer) {
  std::vector<at::Tensor> owned;
  for (const auto &group : optimizer.param_groups())
    owned.insert(owned.end(), group.params().begin(), group.params().end());
  return owned;
}

std::unordered_set<void *> owned_by(const Optimizer &optimizer) {
  std::unordered_set<void *> owned;
  for (const at::Tensor &parameter : parameters_of(optimizer))
    owned.insert(identity(parameter));
  return owned;
}

std::vector<double> rates_of(const Optimizer &optimizer) {
  std::vector<double> rates;
  for (const auto &group : optimizer.param_groups())
    rates.push_back(group.options().get_lr());
  return rates;
}

void check_not_empty(const std::vector<at::Tensor> &parameters) {
  TORCH_CHECK(!parameters.empty(),
              "The list of parameters is empty. `nntidy check` finds the "
              "members that are not registered.");
}

Value::Dict state_of(Optimizer &optimizer, const at::Tensor &parameter) {
  ParamState *state = kept_for(optimizer, parameter);
  const Codec *codec = find_codec(state);
  return codec ? codec->save_state(*state) : Value::Dict();
}

std::unique_ptr<ParamState> clone_state(Optimizer &optimizer,
                                        const at::Tensor &parameter) {
  ParamState *state = kept_for(optimizer, parameter);
  const Codec *codec = find_codec(state);
  if (!codec)
    return nullptr;
  return codec->load_state(
      codec->save_state(*state),
      [](const at::Tensor &tensor) { return tensor.detach().clone(); });
}

void check_group_count(const Optimizer &optimizer, size_t saved) {
  TORCH_CHECK(saved == optimizer.param_groups().size(), "It has ", saved,
              " parameter groups, and this optimizer ",
              optimizer.param_groups().size(),
              ". Build the optimizer as the saved run did.");
}

Value blank_optimizer(Optimizer &optimizer) {
  TORCH_CHECK(find_codec(&optimizer.defaults()),
              c10::demangle(typeid(optimizer).name()),
              " is not one of LibTorch's optimizers, so nntidy does not know "
              "its state.");
  const Codec &codec = codec_of(optimizer);
  return Value::Dict{{"type", codec.name},
                     {"defaults", codec.save_options(optimizer.defaults())},
                     {"state", codec.save_state(*codec.new_state())}};
}

Value save_optimizer(Optimizer &optimizer, const StateDict &parameters) {
  const Codec &codec = codec_of(optimizer);
  const auto names = group_names(optimizer, parameters);
  Value::List groups;
  Value::Dict state;
  for (size_t i = 0; i < names.size(); ++i) {
    Value::Dict group =
        codec.save_options(optimizer.param_groups()[i].options());
    group.insert("params", Value(names[i]));
    groups.emplace_back(std::move(group));
    for (const std::string &name : names[i])
      if (ParamState *kept = kept_for(optimizer, parameters[name]);
          kept && !state.contains(name))
        state.insert(name, codec.save_state(*kept));
  }
  return Value::Dict{{"type", codec.name},
                     {"defaults", codec.save_options(optimizer.defaults())},
                     {"param_groups", groups},
                     {"state", state}};
}

std::function<void()> prepare_load(Optimizer &optimizer,
                                   const StateDict &parameters,
                                   const Value &saved) {
  const Codec &codec = codec_of(optimizer);
  TORCH_CHECK(saved["type"].as_string() == codec.name, "It was saved from ",
              saved["type"].as_string(), ", and this optimizer is ", codec.name,
              ".");
  const auto names = group_names(optimizer, parameters);
  const Value::List &groups = saved["param_groups"].as_list();
  check_group_count(optimizer, groups.size());

  struct Loaded {
    /// Those of each group, and then the defaults.
    std::vector<std::unique_ptr<OptimizerOptions>> options;
    std::remove_reference_t<decltype(optimizer.state())> state;
  };
  const auto loaded = std::make_shared<Loaded>();
  for (size_t i = 0; i < names.size(); ++i) {
    loaded->options.push_back(codec.load_options(
        matching_group(groups, names[i], i, codec.flat), {}));
    for (const std::string &name : names[i])
      if (const Value *state = saved["state"].as_dict().find(name))
        loaded->state[identity(parameters[name])] =
            placed_state(codec, *state, name, parameters[name]);
  }
  loaded->options.push_back(codec.load_options(saved["defaults"], {}));

  return [&optimizer, loaded] {
    // In place, so that references to a group's options stay valid.
    const auto assign = [&](OptimizerOptions &to, size_t i) {
      visit_stock_options(to, [&]<typename Options>(Options &typed) {
        typed = static_cast<const Options &>(*loaded->options[i]);
      });
    };
    for (size_t i = 0; i < optimizer.param_groups().size(); ++i)
      assign(optimizer.param_groups()[i].options(), i);
    assign(optimizer.defaults(), optimizer.param_groups().size());
    optimizer.state() = std::move(loaded->state);
  };
}

} // namespace nntidy::detail
