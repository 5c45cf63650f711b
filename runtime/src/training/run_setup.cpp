#include "run_setup.h"
#include "../state/optimizer_state.h"
#include "../state/tensors.h"
#include "../state/text.h"

namespace nntidy::detail {

RunSetup::RunSetup(ModuleRef model, const Updates &updates,
                   const FitOptions &options)
    : model_(model), updates_(updates),
      settings_(Value::Dict{
          {"accumulate", options.accumulate},
          {"monitor", options.monitor},
          {"maximize", options.maximize ? Value(*options.maximize) : Value()}}),
      asked_(choices()), first_(asked_) {}

Value RunSetup::choices() const {
  Value::List frozen;
  for (const TensorEntry &entry : tensors_of(model_))
    if (entry.is_parameter && !entry.tensor.requires_grad())
      frozen.emplace_back(entry.key);
  std::vector<double> rates;
  for (const Update &update : updates_)
    std::ranges::copy(rates_of(update.optimizer()), std::back_inserter(rates));
  return Value::Dict{{"lrs", rates}, {"frozen", frozen}};
}

void RunSetup::warn_of_lost_edits() const {
  const Value now = choices();
  for (const auto &choice :
       {std::pair("lrs", "learning rates"), {"frozen", "frozen parameters"}}) {
    const auto text = [&](const Value &each) {
      return c10::Join(", ", each[choice.first].as_list());
    };
    if (text(asked_) != text(first_) && text(asked_) != text(now)) {
      TORCH_WARN("The run goes on with its checkpoint's ", choice.second, " (",
                 text(now), "), and not this program's (", text(asked_),
                 "). To change them, start a new run from its weights.");
    }
  }
}

Value RunSetup::state_dict() const {
  Value::List evaluating;
  for (const ModuleEntry &entry : modules_of(model_))
    if (!entry.module->is_training())
      evaluating.emplace_back(entry.key);
  return Value::Dict{{"settings", settings_},
                     {"first", first_},
                     {"frozen", choices()["frozen"]},
                     {"evaluating", evaluating},
                     {"epochs_done", epochs_done.value_or(0)}};
}

void RunSetup::load_state_dict(const Value &state) {
  check_settings("run", state["settings"], settings_);
  const auto keys = [&](const char *name) {
    std::unordered_set<std::string> all;
    for (const Value &key : state[name].as_list())
      all.insert(key.as_string());
    return all;
  };
  const auto frozen = keys("frozen"), evaluating = keys("evaluating");
  first_ = state["first"];
  const Value *done = state.find("epochs_done");
  epochs_done = done ? std::optional(done->as_int()) : std::nullopt;
  for (const TensorEntry &entry : tensors_of(model_))
    if (entry.is_parameter)
      entry.tensor.requires_grad_(!frozen.contains(entry.key));
  for (const ModuleEntry &entry : modules_of(model_))
    if (entry.module->is_training() == evaluating.contains(entry.key))
      entry.module->train(!entry.module->is_training());
}

} // namespace nntidy::detail
