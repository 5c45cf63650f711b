#include "../state/load.h"
#include "../state/tensors.h"
#include "../state/text.h"

#include <ATen/autocast_mode.h>
#include <nntidy/average.h>

namespace nntidy {
namespace {

at::TensorOptions options_for_average(const at::Tensor &tensor) {
  return at::device(tensor.device())
      .dtype(c10::promoteTypes(tensor.scalar_type(), at::kFloat));
}

} // namespace

WeightAverage::WeightAverage(ModuleRef model, AverageOptions options)
    : model_(std::move(model)), options_(options) {
  const double decay = options.decay.value_or(0);
  TORCH_CHECK(decay >= 0 && decay <= 1, "decay must be from 0 to 1, and is ",
              decay, ".");
  TORCH_CHECK(options.start >= 0, "start cannot be ", options.start, ".");
  unique_parameters(model_);
}

void WeightAverage::update() {
  TORCH_CHECK(applied_ == 0,
              "The model has the averaged weights, so its own "
              "cannot be added. End the scope of apply() first.");
  const int64_t averaged = updates_++ - options_.start;
  if (averaged < 0)
    return;
  const double share =
      options_.decay ? 1 - *options_.decay : 1.0 / (averaged + 1);
  std::unordered_set<void *> seen;
  std::vector<at::Tensor> averages, weights;
  for (const detail::TensorEntry &entry : detail::tensors_of(model_)) {
    if (!seen.insert(detail::identity(entry.tensor)).second)
      continue;
    const at::Tensor weight = entry.tensor.detach();
    const auto options = options_for_average(weight);
    if (at::Tensor *average = weights_.find(entry.key)) {
      *average = average->to(options);
      if (average->dtype() != weight.dtype()) {
        average->lerp_(weight.to(options), share);
        continue;
      }
      averages.push_back(*average);
      weights.push_back(weight);
    } else if (entry.is_parameter ? entry.tensor.requires_grad()
                                  : options_.use_buffers && entry.saved &&
                                        weight.is_floating_point()) {
      weights_.insert(entry.key, weight.to(options, false, /*copy=*/true));
    }
  }
  if (!averages.empty())
    at::_foreach_lerp_(averages, weights, share);
}

void WeightAverage::copy_to_model() const {
  for (const detail::TensorEntry &entry : detail::tensors_of(model_))
    if (const at::Tensor *average = weights_.find(entry.key))
      detail::copy_into(entry.tensor.detach(), *average);
  at::autocast::clear_cache();
}

WeightAverage::Applied::Applied(WeightAverage *average) : average_(average) {
  if (!average)
    return;
  for (const detail::TensorEntry &entry : detail::tensors_of(average->model_))
    if (average->weights_.contains(entry.key))
      own_.emplace_back(entry.tensor.detach(), entry.tensor.detach().clone());
  average->copy_to_model();
  ++average->applied_;
}

WeightAverage::Applied::~Applied() {
  if (!average_)
    return;
  --average_->applied_;
  try {
    for (const auto &[tensor, value] : own_)
      detail::copy_into(tensor, value);
    at::autocast::clear_cache();
  } catch (const c10::Error &error) {
    TORCH_WARN("The model did not get its own weights back: ", error.msg());
  }
}

Value WeightAverage::settings() const {
  return Value::Dict{
      {"decay", options_.decay ? Value(*options_.decay) : Value()},
      {"use_buffers", options_.use_buffers},
      {"start", options_.start}};
}

Value WeightAverage::state_dict() const {
  return Value::Dict{
      {"settings", settings()}, {"updates", updates_}, {"weights", weights_}};
}

void WeightAverage::load_state_dict(const Value &state) {
  detail::check_settings("average", state["settings"], settings());
  std::map<std::string, at::Tensor> own;
  for (const detail::TensorEntry &entry : detail::tensors_of(model_))
    own.emplace(entry.key, entry.tensor);
  StateDict loaded;
  for (const auto &item : state["weights"].as_dict()) {
    const at::Tensor &saved = item->as_tensor();
    const auto found = own.find(item.key());
    TORCH_CHECK(found != own.end() && found->second.sizes() == saved.sizes(),
                "The average has '", item.key(), "' (", item.value(),
                "), and the model has no such tensor.");
    loaded.insert(item.key(), at::empty_like(found->second,
                                             options_for_average(found->second))
                                  .copy_(saved));
  }
  updates_ = state["updates"].as_int();
  weights_ = std::move(loaded);
}

} // namespace nntidy
