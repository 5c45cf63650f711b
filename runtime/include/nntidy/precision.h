// Mixed precision: Python's `torch.autocast` and `torch.amp.GradScaler`.
#pragma once

#include <nntidy/metrics.h>

#include <torch/optim/optimizer.h>

namespace nntidy {

/// Runs products and convolutions in a narrower dtype, for a scope and on this
/// thread. Put the forward and the loss in it, and not `backward` or the step:
///
///     auto loss = [&] {
///       nntidy::Autocast autocast(torch::kCUDA, torch::kBFloat16);
///       return nntidy::cross_entropy(model(x), y);
///     }();
///
/// It restores the state that it found. The outermost one drops LibTorch's
/// cache of converted weights, which a step would leave stale.
class Autocast {
public:
  /// `dtype` is `kBFloat16` or `kFloat16`. Without one, it turns autocast off.
  [[nodiscard]] Autocast(c10::Device device,
                         std::optional<at::ScalarType> dtype);
  Autocast(const Autocast &) = delete;
  ~Autocast();

private:
  c10::DeviceType type_;
  bool was_enabled_;
  at::ScalarType was_dtype_;
};

struct GradScalerOptions {
  double init_scale = 65536;
  double growth_factor = 2, backoff_factor = 0.5;
  int64_t growth_interval = 2000;
  /// Without it, `step` is the optimizer's and the other calls do nothing.
  bool enabled = true;
};

/// Scales the loss, so that float16 keeps small gradients, and skips each step
/// whose gradients overflowed.
///
///     scaler.scale(loss).backward();
///     scaler.unscale_(optimizer);  // Only if you clip or read the gradients.
///     nntidy::clip_grad_norm_(model->parameters(), 1);
///     scaler.step(optimizer);
///     scaler.update();
class GradScaler : public Stateful {
public:
  explicit GradScaler(GradScalerOptions options = {});

  [[nodiscard]] torch::Tensor scale(const torch::Tensor &loss);
  /// For `accumulator.backward(scaler.scale(loss))`.
  [[nodiscard]] Mean scale(const Mean &loss);

  /// Divides the optimizer's gradients by the scale. Throws if that has been
  /// done since the last `update`.
  void unscale_(torch::optim::Optimizer &optimizer);
  /// Unscales, if that is still to do, and steps unless a gradient is not
  /// finite. Returns whether it stepped, for which it waits for the device.
  bool step(torch::optim::Optimizer &optimizer);
  /// Ends an iteration, after each optimizer's `step`: the scale falls after an
  /// overflow, and rises after `growth_interval` iterations without one.
  void update();

  /// Waits for the device.
  double get_scale() const;
  bool is_enabled() const { return options_.enabled; }

  /// It has Python's keys, so either loads the other's.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

private:
  friend class Update;

  /// What this iteration has found in one optimizer's gradients.
  struct Check {
    torch::Tensor overflow;
    bool stepped = false;
  };

  /// All of `step` but for the optimizer's own.
  bool admit(torch::optim::Optimizer &optimizer);

  GradScalerOptions options_;
  /// They move to the device of the loss.
  torch::Tensor scale_, growth_tracker_;
  bool scaled_ = false;
  std::map<const torch::optim::Optimizer *, Check> checks_;
};

} // namespace nntidy
