// Learning-rate schedules with Python's names, arguments and sequences.
#pragma once

#include <nntidy/value.h>

#include <torch/optim/optimizer.h>

namespace nntidy {

/// Building a scheduler sets the first learning rate. Step it after the
/// optimizer:
///
///     nntidy::OneCycleLR scheduler(optimizer, 3e-4, epochs * loader.size());
///     ...
///     optimizer.step();
///     scheduler.step();
///
/// As in Python, each but `OneCycleLR` scales the rate that it finds, so
/// several can act on one optimizer.
class Scheduler : public Stateful {
public:
  Scheduler(const Scheduler &) = delete;

  /// Warns if the optimizer has not been stepped yet.
  void step();

  /// The rate that it last gave each group.
  const std::vector<double> &get_last_lr() const { return last_lrs_; }
  int64_t steps_taken() const { return steps_; }
  /// For a schedule that ends.
  virtual std::optional<int64_t> total_steps() const { return {}; }
  torch::optim::Optimizer &optimizer() const { return optimizer_; }

  /// Loading sets the optimizer's rates too. It throws if the state is of
  /// another kind of scheduler, or of one with other arguments.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

protected:
  /// The constructor of a subclass ends with `start()`.
  Scheduler(torch::optim::Optimizer &optimizer, std::string kind,
            Value::Dict arguments);
  void start();

  /// The rate of a group after `step` steps, from the one before and the first.
  virtual double rate(int64_t step, size_t group, double now,
                      double base) const = 0;
  /// Sets any other option of a group.
  virtual void adjust(int64_t /*step*/,
                      torch::optim::OptimizerOptions &) const {}

private:
  friend class SequentialLR;

  void apply(int64_t step, const std::vector<double> &rates);
  void advance_to(int64_t step);
  void warn_if_early();

  torch::optim::Optimizer &optimizer_;
  std::string kind_;
  Value arguments_;
  int64_t steps_ = 0;
  std::vector<double> base_lrs_, last_lrs_;
  /// What the optimizer looked like at the start; dropped at the first step.
  std::vector<int64_t> weights_before_;
  size_t states_before_ = 0;
  /// A step that a `GradScaler` skipped leaves no trace.
  int64_t skips_before_ = 0;
};

/// Multiplies by `gamma` every `step_size` steps. `torch::optim::StepLR` does
/// so a step later.
class StepLR final : public Scheduler {
public:
  StepLR(torch::optim::Optimizer &optimizer, int64_t step_size,
         double gamma = 0.1);

private:
  double rate(int64_t step, size_t group, double now,
              double base) const override;

  int64_t step_size_;
  double gamma_;
};

/// Multiplies by `gamma` at each milestone.
class MultiStepLR final : public Scheduler {
public:
  MultiStepLR(torch::optim::Optimizer &optimizer,
              std::vector<int64_t> milestones, double gamma = 0.1);

private:
  double rate(int64_t step, size_t group, double now,
              double base) const override;

  std::vector<int64_t> milestones_;
  double gamma_;
};

/// A warm-up: the factor goes from `start_factor` to `end_factor` in
/// `total_iters` steps.
class LinearLR final : public Scheduler {
public:
  explicit LinearLR(torch::optim::Optimizer &optimizer,
                    double start_factor = 1.0 / 3, double end_factor = 1,
                    int64_t total_iters = 5);

private:
  double rate(int64_t step, size_t group, double now,
              double base) const override;

  double start_, end_;
  int64_t length_;
};

/// Half a cosine down to `eta_min` in `t_max` steps, and then up again.
class CosineAnnealingLR final : public Scheduler {
public:
  CosineAnnealingLR(torch::optim::Optimizer &optimizer, int64_t t_max,
                    double eta_min = 0);

private:
  double rate(int64_t step, size_t group, double now,
              double base) const override;

  int64_t length_;
  double floor_;
};

struct OneCycleOptions {
  enum class Anneal { Cos, Linear };

  double pct_start = 0.3;
  Anneal anneal_strategy = Anneal::Cos;
  /// Moves SGD's or RMSprop's momentum, or Adam's beta1, against the rate.
  bool cycle_momentum = true;
  double base_momentum = 0.85, max_momentum = 0.95;
  double div_factor = 25, final_div_factor = 1e4;
  bool three_phase = false;
};

/// Up to `max_lr`, and then far down. A step past `total_steps` throws.
class OneCycleLR final : public Scheduler {
public:
  OneCycleLR(torch::optim::Optimizer &optimizer, double max_lr,
             int64_t total_steps, OneCycleOptions options = {});
  /// With a peak for each group.
  OneCycleLR(torch::optim::Optimizer &optimizer, std::vector<double> max_lrs,
             int64_t total_steps, OneCycleOptions options = {});

  std::optional<int64_t> total_steps() const override { return length_; }

private:
  friend class SequentialLR;

  /// Takes the rates and momenta of `later`, and keeps its own timing.
  void take_levels_of(const OneCycleLR &later);
  double rate(int64_t step, size_t group, double now,
              double base) const override;
  void adjust(int64_t step,
              torch::optim::OptimizerOptions &options) const override;
  double cycle(int64_t step, double first, double peak, double last) const;

  std::vector<double> peaks_;
  int64_t length_;
  OneCycleOptions options_;
};

/// One schedule after another, each from the optimizer's first rate. As in
/// Python, a `OneCycleLR` replaces that rate with its own first, for the
/// schedules after it and for the very first. Step only this:
///
///     nntidy::LinearLR warm_up(optimizer, 0.01, 1, 100);
///     nntidy::CosineAnnealingLR decay(optimizer, 900);
///     nntidy::SequentialLR scheduler(optimizer, {warm_up, decay}, {100});
class SequentialLR final : public Scheduler {
public:
  /// The schedules are listed in the order in which they were built, and
  /// outlive it.
  SequentialLR(torch::optim::Optimizer &optimizer,
               std::vector<std::reference_wrapper<Scheduler>> schedules,
               std::vector<int64_t> milestones);

  std::optional<int64_t> total_steps() const override;

private:
  double rate(int64_t step, size_t group, double now,
              double base) const override;
  void adjust(int64_t step,
              torch::optim::OptimizerOptions &options) const override;
  /// The index of the schedule whose turn it is.
  size_t turn(int64_t step) const;
  void find_cycles();

  std::vector<std::reference_wrapper<Scheduler>> schedules_;
  std::vector<int64_t> milestones_;
  /// For each schedule, the first rates of the latest cycle up to it, or none.
  std::vector<std::vector<double>> cycle_starts_;
};

} // namespace nntidy
