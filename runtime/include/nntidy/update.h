// What `fit` does with a batch.
#pragma once

#include <nntidy/optim.h>
#include <nntidy/precision.h>
#include <nntidy/schedulers.h>

namespace nntidy {
namespace detail {
class Updater;
} // namespace detail

struct UpdateOptions {
  /// Tells it from the other updates of a run. Its scores become `NAME/loss`
  /// and so on.
  std::string name = {};
  /// Stepped after each of its updates, and after each epoch.
  Scheduler *scheduler = nullptr;
  Scheduler *epoch_scheduler = nullptr;
  /// The limit of the gradients' joint norm.
  std::optional<double> clip_norm = {};
  /// It takes part in the first of each so many updates of the run.
  int64_t every = 1;
};

/// One optimizer's work on each batch. `fit` takes one in place of an
/// optimizer, or several, each with its own step:
///
///     nntidy::Update critic(critic_optimizer, {.name = "critic"});
///     nntidy::Update generator(generator_optimizer, {.every = 5});
///     nntidy::fit(gan, {critic, generator}, train,
///                 std::tuple(critic_step, generator_step), {.epochs = 10});
///
/// Override `step` or `run` for another kind of update. `fit` then steps the
/// scheduler and clears the gradients.
class Update {
public:
  /// Runs the step on the batch, and gives its loss. The scores that count are
  /// those of the first call.
  using Forward = std::function<Mean()>;

  explicit Update(torch::optim::Optimizer &optimizer,
                  UpdateOptions options = {});
  Update(const Update &) = delete;
  virtual ~Update() = default;

  torch::optim::Optimizer &optimizer() const { return optimizer_; }
  const UpdateOptions &options() const { return options_; }

protected:
  /// Called for each batch: `if (backward(forward())) step();`.
  virtual void run(const Forward &forward);
  /// Clips, and steps the optimizer.
  virtual void step();

  /// Adds the loss's gradients to those of its group of batches. True when they
  /// are ready for a step: whole, averaged over the ranks and unscaled. False
  /// too if they overflowed.
  [[nodiscard]] bool backward(const Mean &loss);

private:
  friend class detail::Updater;

  /// Unscales the gradients, and says whether they may be used.
  bool admit();

  torch::optim::Optimizer &optimizer_;
  UpdateOptions options_;
  /// These are set while `fit` runs.
  Accumulator *accumulator_ = nullptr;
  GradScaler *scaler_ = nullptr;
};

using Updates = std::vector<std::reference_wrapper<Update>>;

} // namespace nntidy
