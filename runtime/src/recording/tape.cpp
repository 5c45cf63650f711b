#include "tape.h"
#include "../files/dtypes.h"

#include <cstring>

namespace nntidy::detail {
namespace {

bool is_recordable(const at::Tensor &tensor) {
  return tensor.layout() == at::kStrided && !tensor.is_nested() &&
         !tensor.is_meta() && find_dtype(&Dtype::type, tensor.scalar_type());
}

at::Tensor plain_elements(const at::Tensor &tensor) {
  return tensor.detach().cpu().resolve_conj().resolve_neg().contiguous();
}

/// Of two tensors from `plain_elements`.
bool same_bytes(const at::Tensor &a, const at::Tensor &b) {
  return a.scalar_type() == b.scalar_type() && a.numel() == b.numel() &&
         (a.numel() == 0 ||
          std::memcmp(a.const_data_ptr(), b.const_data_ptr(), a.nbytes()) == 0);
}

const void *storage_id(const at::Tensor &tensor) {
  return tensor.has_storage() ? tensor.storage().unsafeGetStorageImpl()
                              : nullptr;
}

} // namespace

Tape::Tape(ModuleRef model) {
  for (const TensorEntry &entry : tensors_of(model)) {
    weights_[identity(entry.tensor)].push_back(entry);
    if (is_recordable(entry.tensor) && entry.tensor.numel() > 0)
      weight_memory_.emplace(entry.tensor.const_data_ptr(), entry.tensor);
  }
}

size_t Tape::read(const at::Tensor &tensor) {
  Recording::Ids sources;
  if (const auto seen = tensors_.find(identity(tensor));
      seen != tensors_.end()) {
    if (is_unchanged(tensor, seen->second.id))
      return seen->second.id;
    sources.push_back(seen->second.id);
  } else if (const auto weight = weights_.find(identity(tensor));
             weight != weights_.end()) {
    const size_t id = add(tensor, {}, /*is_weight=*/true);
    for (const TensorEntry &entry : weight->second)
      recording.weights.push_back({entry.key, id, entry.is_parameter});
    return id;
  }
  // No operation gave it these elements: it was written through another view,
  // or it is a view that was made unseen, as by `data()`.
  if (const auto seen = storages_.find(storage_id(tensor));
      seen != storages_.end())
    sources.push_back(seen->second.id);
  else if (is_recordable(tensor) &&
           weight_memory_.contains(tensor.const_data_ptr()))
    sources.push_back(read(weight_memory_.at(tensor.const_data_ptr())));
  const size_t id = add(tensor, sources);
  if (!sources.empty())
    recording.steps.push_back({"alias", sources, {id}});
  return id;
}

void Tape::begin_step(std::string op, const std::vector<at::Tensor> &inputs) {
  step_ = {std::move(op), {}, {}};
  for (const at::Tensor &input : inputs)
    step_.inputs.push_back(read(input));
}

void Tape::end_step(const std::vector<at::Tensor> &outputs) {
  // As `contiguous()` and `to()` often do, it gave back its argument.
  if (outputs.size() == 1 && step_.inputs.size() == 1)
    if (const auto seen = tensors_.find(identity(outputs[0]));
        seen != tensors_.end() && seen->second.id == step_.inputs[0] &&
        is_unchanged(outputs[0], seen->second.id))
      return;
  for (const at::Tensor &output : outputs)
    step_.outputs.push_back(add(output, step_.inputs));
  recording.steps.push_back(std::move(step_));
}

size_t Tape::add(const at::Tensor &tensor, const Recording::Ids &inputs,
                 bool is_weight) {
  const size_t id = recording.tensors.size();
  std::set<size_t> weights;
  if (is_weight)
    weights.insert(id);
  // A lone number, as in `weight + 1`, is no layer's input.
  const auto is_activation = [&](size_t each) {
    const at::Tensor &input = recording.tensors[each];
    return origins[each].empty() && (!input.defined() || input.dim() > 0);
  };
  if (std::ranges::none_of(inputs, is_activation))
    for (const size_t input : inputs)
      weights.insert(origins[input].begin(), origins[input].end());

  const bool kept = is_recordable(tensor) &&
                    (weights.empty() || tensor.numel() <= most_elements_);
  if (kept)
    most_elements_ = std::max(most_elements_, tensor.numel());
  recording.tensors.push_back(kept ? copy_of(tensor, inputs) : at::Tensor());
  origins.emplace_back(weights.begin(), weights.end());
  tensors_.insert_or_assign(
      identity(tensor),
      SeenTensor{decltype(SeenTensor::alive)(tensor.getIntrusivePtr()), id});
  if (const void *storage = storage_id(tensor))
    storages_.insert_or_assign(
        storage, SeenStorage{tensor.storage().getWeakStorageImpl(), id});
  return id;
}

at::Tensor Tape::copy_of(const at::Tensor &tensor,
                         const Recording::Ids &inputs) const {
  const at::Tensor elements = plain_elements(tensor);
  for (const size_t input : inputs)
    if (const at::Tensor &earlier = recording.tensors[input];
        earlier.defined() && same_bytes(earlier, elements))
      return earlier.view(elements.sizes());
  return elements.is_alias_of(tensor) ? elements.clone() : elements;
}

// A tensor's version would tell too, but inference mode keeps none.
bool Tape::is_unchanged(const at::Tensor &tensor, size_t id) const {
  const at::Tensor &earlier = recording.tensors[id];
  return !earlier.defined() || (earlier.sizes() == tensor.sizes() &&
                                same_bytes(earlier, plain_elements(tensor)));
}

} // namespace nntidy::detail
