// Turns the `state_dict()` of one of Python's optimizers into what a checkpoint
// holds, which has the same names for the fields.
#include "optimizer_state.h"
#include "text.h"

#include <nntidy/optim.h>

#include <cmath>

namespace nntidy {
namespace detail {
namespace {

/// Python may keep a number as a tensor, as it does each `step`.
double python_number(const Value &found, const std::string &name) {
  if (found.kind() == Value::Kind::Tensor && found.as_tensor().numel() == 1)
    return found.as_tensor().item<double>();
  if (found.kind() == Value::Kind::Bool)
    return found.as_bool();
  TORCH_CHECK(found.kind() == Value::Kind::Int ||
                  found.kind() == Value::Kind::Double,
              "Its '", name, "' is ", found, ", and should be a number.");
  return found.as_double();
}

/// `found`, as the kind of value that LibTorch has in that field.
Value converted_like(const Value &own, const Value &found,
                     const std::string &name) {
  if (own.kind() == Value::Kind::Bool)
    return python_number(found, name) != 0;
  if (own.kind() == Value::Kind::Double)
    return python_number(found, name);
  if (own.kind() == Value::Kind::Int) {
    const double number = python_number(found, name);
    TORCH_CHECK(number >= 0 && number < 0x1p63 && number == std::trunc(number),
                "Its '", name, "' is ", number, ", and should be a count.");
    return static_cast<int64_t>(number);
  }
  if (name == "betas") {
    Value::List betas;
    for (const Value &beta : found.as_list())
      betas.emplace_back(python_number(beta, name));
    return betas;
  }
  // LBFGS starts it as the number 1.
  if (name == "H_diag" && !found.is_none())
    return at::scalar_tensor(python_number(found, name), at::kDouble);
  return found;
}

class PythonOptimizerState {
public:
  PythonOptimizerState(torch::optim::Optimizer &optimizer, const Value &saved)
      : optimizer_(optimizer), blank_(blank_optimizer(optimizer)),
        type_(blank_["type"].as_string()) {
    TORCH_CHECK(saved.find("state") && saved.find("param_groups"),
                "It should have 'state' and 'param_groups', and is ", saved,
                saved.kind() == Value::Kind::Dict
                    ? " (" + some_of(saved.as_dict().keys()) + ")"
                    : "",
                ". Name the part of the file that has them, as in "
                "read_value(path, \"optimizer\").");
    TORCH_CHECK(!saved.find("type") || !saved.find("defaults"),
                "A nntidy::Checkpoint wrote it. Load it with one.");
    TORCH_CHECK(
        owned_by(optimizer).size() == parameters_of(optimizer).size(),
        "The optimizer has a tensor twice, and Python's have each once. "
        "Build it from nntidy::unique_parameters(model).");
    const Value::List &groups = saved["param_groups"].as_list();
    check_group_count(optimizer, groups.size());
    for (size_t i = 0; i < groups.size(); ++i)
      add_group(groups[i], i, saved["state"]);
    for (const auto &item : saved["state"].as_dict())
      TORCH_CHECK(parameters_.contains(item.key()), "It has state for '",
                  item.key(), "', which is in none of its groups.");
  }

  void load() {
    prepare_load(optimizer_, parameters_,
                 Value::Dict{{"type", type_},
                             {"defaults", blank_["defaults"]},
                             {"param_groups", groups_},
                             {"state", states_}})();
  }

private:
  void add_group(const Value &saved, size_t index, const Value &states) {
    Value::Dict options = options_of(saved);
    check_honoured(saved, options, index);
    const auto &own = optimizer_.param_groups()[index].params();
    const Value::List &numbers = saved["params"].as_list();
    TORCH_CHECK(numbers.size() == own.size(), "Its group ", index, " has ",
                numbers.size(), " parameters, and this optimizer's has ",
                own.size(), ". Build the optimizer as the saved run did.");
    Value::List names;
    for (size_t i = 0; i < own.size(); ++i) {
      const std::string name = std::to_string(numbers[i].as_int());
      TORCH_CHECK(!parameters_.contains(name), "It lists the parameter ", name,
                  " twice. Give Python's optimizer each parameter once.");
      // Python steps the real and the imaginary part apart.
      TORCH_CHECK(!own[i].is_complex() || type_ == "SGD" ||
                      dynamic_cast<FusedAdamW *>(&optimizer_),
                  "The parameter ", name, " is complex, and LibTorch's ", type_,
                  " does not step those as Python's does. SGD and "
                  "nntidy::FusedAdamW do.");
      parameters_.insert(name, own[i]);
      names.emplace_back(name);
      add_state(name, states.find(name), options);
    }
    options.insert("params", std::move(names));
    groups_.emplace_back(std::move(options));
  }

  /// Any other key, such as `foreach` or `initial_lr`, has no part in a step.
  Value::Dict options_of(const Value &group) const {
    Value::Dict options;
    for (const auto &own : blank_["defaults"].as_dict()) {
      const Value *found = group.find(own.key());
      TORCH_CHECK(found, "Its groups have no '", own.key(),
                  "', so it was not saved from ", type_, ". They have ",
                  some_of(group.as_dict().keys()), ".");
      options.insert(own.key(), converted_like(own.value(), *found, own.key()));
    }
    return options;
  }

  void check_honoured(const Value &group, const Value::Dict &options,
                      size_t index) const {
    const Value *maximize = group.find("maximize");
    TORCH_CHECK(!maximize || python_number(*maximize, "maximize") == 0,
                "Its group ", index,
                " has maximize=True, which LibTorch's optimizers lack.");
    // Only this tells Adam's state from AdamW's, and older PyTorchs leave it
    // out.
    const Value *decoupled = group.find("decoupled_weight_decay");
    if (!decoupled || (type_ != "Adam" && type_ != "AdamW") ||
        options["weight_decay"].as_double() == 0)
      return;
    const char *fitting =
        python_number(*decoupled, "decoupled_weight_decay") != 0 ? "AdamW"
                                                                 : "Adam";
    TORCH_CHECK(type_ == fitting, "Its group ", index,
                " has decoupled_weight_decay=", *decoupled,
                ", so it decays weights as ", fitting,
                " does. Load it into torch::optim::", fitting, ".");
  }

  void add_state(const std::string &name, const Value *saved,
                 const Value::Dict &options) {
    Value::Dict state = blank_["state"].as_dict();
    bool stepped = false;
    if (saved)
      for (const auto &field : saved->as_dict()) {
        TORCH_CHECK(state.contains(field.key()), "The state of parameter ",
                    name, " has '", field.key(), "', which LibTorch's ", type_,
                    " does not keep.");
        if (field->is_none())
          continue;
        state[field.key()] =
            converted_like(state[field.key()], field.value(), field.key());
        stepped = true;
      }
    if (stepped) {
      for (const auto &field : state)
        TORCH_CHECK(
            !is_needed(field.key(), state, options) ||
                (saved->find(field.key()) && !(*saved)[field.key()].is_none()),
            "The state of parameter ", name, " has no '", field.key(),
            "', which ", type_, " needs with these options.");
      if (type_ == "LBFGS")
        check_flat_sizes(state);
    } else if (type_ == "Adagrad") {
      // Python makes this at a parameter's first step, and LibTorch before it.
      state["sum"] =
          at::full_like(parameters_[name].detach(),
                        options["initial_accumulator_value"].as_double());
    } else {
      return;
    }
    states_.insert(name, std::move(state));
  }

  bool is_needed(const std::string &field, const Value::Dict &state,
                 const Value::Dict &options) const {
    if (type_ == "LBFGS")
      return field != "al" && state["n_iter"].as_int() > 0;
    if (field == "max_exp_avg_sq")
      return options["amsgrad"].as_bool();
    if (field == "grad_avg")
      return options["centered"].as_bool();
    return field != "momentum_buffer" || options["momentum"].as_double() != 0;
  }

  /// LBFGS keeps vectors of all its parameters' elements.
  void check_flat_sizes(const Value::Dict &state) const {
    int64_t elements = 0;
    for (const at::Tensor &parameter : parameters_of(optimizer_))
      elements += parameter.numel();
    const Value &direction = state["d"];
    TORCH_CHECK(direction.is_none() ||
                    direction.as_tensor().numel() == elements,
                "It is for parameters of ", direction.as_tensor().numel(),
                " elements, and this optimizer's have ", elements, ".");
  }

  torch::optim::Optimizer &optimizer_;
  Value blank_;
  std::string type_;
  /// By the numbers that Python gave them.
  StateDict parameters_;
  Value::List groups_;
  Value::Dict states_;
};

} // namespace
} // namespace detail

void load_state_dict(torch::optim::Optimizer &optimizer, const Value &state) {
  try {
    detail::PythonOptimizerState(optimizer, state).load();
  } catch (const c10::Error &error) {
    C10_THROW_ERROR(
        Error,
        "Cannot load Python's optimizer state, so nothing was changed. " +
            error.msg());
  }
}

} // namespace nntidy
