// The scaler, on the same two kernels as Python's.
#include "../state/optimizer_state.h"
#include "gradients.h"

#include <nntidy/precision.h>
#include <torch/utils.h>

namespace nntidy {
namespace {

std::atomic<int64_t> steps_skipped = 0;

} // namespace

int64_t detail::skipped_steps() { return steps_skipped; }

GradScaler::GradScaler(GradScalerOptions options)
    : options_(options), scale_(at::full({}, options.init_scale, at::kFloat)),
      growth_tracker_(at::zeros({}, at::kInt)) {
  TORCH_CHECK(options.init_scale > 0 && std::isfinite(options.init_scale),
              "The scale must be above 0, and is ", options.init_scale, ".");
  TORCH_CHECK(options.growth_factor > 1,
              "growth_factor must be above 1, and is ", options.growth_factor,
              ".");
  TORCH_CHECK(options.backoff_factor > 0 && options.backoff_factor < 1,
              "backoff_factor must be between 0 and 1, and is ",
              options.backoff_factor, ".");
  TORCH_CHECK(options.growth_interval > 0,
              "growth_interval must be at least 1, and is ",
              options.growth_interval, ".");
}

torch::Tensor GradScaler::scale(const torch::Tensor &loss) {
  if (!options_.enabled)
    return loss;
  if (scale_.is_cpu()) {
    scale_ = scale_.to(loss.device());
    growth_tracker_ = growth_tracker_.to(loss.device());
  }
  scaled_ = true;
  return loss * scale_.to(loss.device());
}

Mean GradScaler::scale(const Mean &loss) {
  return {scale(loss.value), loss.count};
}

void GradScaler::unscale_(torch::optim::Optimizer &optimizer) {
  if (!options_.enabled)
    return;
  TORCH_CHECK(scaled_, "No loss has been scaled since the last update(). Call "
                       "scaler.scale(loss).backward().");
  const auto done = checks_.find(&optimizer);
  TORCH_CHECK(
      done == checks_.end(), "The scaler has already ",
      done->second.stepped ? "stepped" : "unscaled",
      " this optimizer. Call its update() at the end of each iteration.");
  const torch::NoGradGuard no_grad;
  const auto lists = detail::gradients_of(detail::parameters_of(optimizer));
  TORCH_CHECK(!lists.empty(), "The optimizer has no gradient to unscale. Call "
                              "backward() first.");
  for (const auto &list : lists)
    TORCH_CHECK(list[0].scalar_type() != at::kHalf,
                "Gradients in float16 cannot be unscaled. Keep the weights in "
                "float32, and run the forward under nntidy::Autocast.");
  const at::Tensor inverse = scale_.to(at::kDouble).reciprocal().to(at::kFloat);
  at::Tensor overflow = at::zeros_like(scale_);
  for (const auto &list : lists) {
    const c10::Device device = list[0].device();
    overflow = overflow.to(device);
    at::_amp_foreach_non_finite_check_and_unscale_(list, overflow,
                                                   inverse.to(device));
  }
  checks_[&optimizer] = {overflow.to(scale_.device())};
}

bool GradScaler::admit(torch::optim::Optimizer &optimizer) {
  if (!options_.enabled)
    return true;
  if (!checks_.contains(&optimizer) || checks_[&optimizer].stepped)
    unscale_(optimizer);
  Check &check = checks_[&optimizer];
  check.stepped = true;
  // Both in one read from the device.
  const at::Tensor read = at::stack({check.overflow, scale_}).cpu();
  const bool overflowed = read[0].item<bool>();
  TORCH_CHECK(!overflowed || read[1].item<double>() * options_.backoff_factor >=
                                 std::numeric_limits<float>::min(),
              "The gradients are not finite at any scale, so every step is "
              "skipped. nntidy::audit names them.");
  steps_skipped += overflowed;
  return !overflowed;
}

bool GradScaler::step(torch::optim::Optimizer &optimizer) {
  if (!admit(optimizer))
    return false;
  optimizer.step();
  return true;
}

void GradScaler::update() {
  if (!options_.enabled)
    return;
  TORCH_CHECK(!checks_.empty(),
              "The scaler has seen no gradient since the last "
              "update(). Call scaler.step(optimizer) first.");
  at::Tensor overflow = at::zeros_like(scale_);
  for (const auto &[optimizer, check] : checks_)
    overflow += check.overflow;
  at::_amp_update_scale_(scale_, growth_tracker_, overflow,
                         options_.growth_factor, options_.backoff_factor,
                         options_.growth_interval);
  checks_.clear();
  scaled_ = false;
}

double GradScaler::get_scale() const {
  return options_.enabled ? scale_.item<double>() : 1;
}

Value GradScaler::state_dict() const {
  if (!options_.enabled)
    return Value::Dict();
  return Value::Dict{{"scale", get_scale()},
                     {"growth_factor", options_.growth_factor},
                     {"backoff_factor", options_.backoff_factor},
                     {"growth_interval", options_.growth_interval},
                     {"_growth_tracker", growth_tracker_.item<int64_t>()}};
}

void GradScaler::load_state_dict(const Value &state) {
  if (!options_.enabled)
    return;
  TORCH_CHECK(!state.as_dict().is_empty(),
              "The state is of a scaler that was not enabled.");
  GradScaler loaded(
      {state["scale"].as_double(), state["growth_factor"].as_double(),
       state["backoff_factor"].as_double(), state["growth_interval"].as_int()});
  loaded.growth_tracker_.fill_(state["_growth_tracker"].as_int());
  *this = std::move(loaded);
}

} // namespace nntidy
