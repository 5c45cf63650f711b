#include "run_setup.h"
#include "../state/tensors.h"
#include "../state/text.h"

namespace nntidy::detail {

Value RunSetup::state_dict() const {
  Value::List frozen, evaluating;
  for (const TensorEntry &entry : tensors_of(model_))
    if (entry.is_parameter && !entry.tensor.requires_grad())
      frozen.emplace_back(entry.key);
  for (const ModuleEntry &entry : modules_of(model_))
    if (!entry.module->is_training())
      evaluating.emplace_back(entry.key);
  return Value::Dict{
      {"settings", settings_}, {"frozen", frozen}, {"evaluating", evaluating}};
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
  for (const TensorEntry &entry : tensors_of(model_))
    if (entry.is_parameter)
      entry.tensor.requires_grad_(!frozen.contains(entry.key));
  for (const ModuleEntry &entry : modules_of(model_))
    if (entry.module->is_training() == evaluating.contains(entry.key))
      entry.module->train(!entry.module->is_training());
}

} // namespace nntidy::detail
