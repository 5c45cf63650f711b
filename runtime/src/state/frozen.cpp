#include "frozen.h"
#include "fingerprint.h"
#include "tensors.h"
#include "text.h"

namespace nntidy::detail {
namespace {

std::string fingerprint_text(const at::Tensor &tensor) {
  return c10::str(Value(tensor), " ", fingerprints_of({tensor})[0]);
}

} // namespace

Value::Dict frozen_parameters(ModuleRef model) {
  Value::Dict frozen;
  for (const TensorEntry &entry : tensors_of(model))
    if (entry.is_parameter && entry.saved && !entry.tensor.requires_grad())
      frozen.insert(entry.key, fingerprint_text(entry.tensor));
  return frozen;
}

Value::Dict still_frozen(ModuleRef model, const Value &base) {
  Value::Dict same;
  for (const auto &now : frozen_parameters(model))
    if (const Value *then = base.find(now.key());
        then && then->as_string() == now->as_string())
      same.insert(now.key(), now.value());
  return same;
}

std::unordered_set<std::string> check_frozen(ModuleRef model,
                                             const Value &left_out) {
  const StateDict own = state_dict(model);
  std::vector<std::string> keys = left_out.as_dict().keys(), other;
  for (const std::string &key : keys)
    if (!own.contains(key) ||
        fingerprint_text(own[key]) != left_out[key].as_string())
      other.push_back(key);
  TORCH_CHECK(other.empty(), "It has only what was trained, and this model's ",
              some_of(other),
              " are not what the saved run had frozen. Load the weights that "
              "it began with first, in the same dtype.");
  return {keys.begin(), keys.end()};
}

} // namespace nntidy::detail
