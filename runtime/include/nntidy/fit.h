// A whole training loop, made of the other parts.
#pragma once

#include <nntidy/checkpoint.h>
#include <nntidy/evaluate.h>
#include <nntidy/optim.h>
#include <nntidy/schedulers.h>

namespace nntidy {

struct Epoch {
  /// From 0.
  int64_t index = 0;
  /// The updates of the whole run so far.
  int64_t step = 0;
  Averages train, validation;
  /// The first group's rate when the epoch ended.
  double lr = 0;
  /// Whether it beat every epoch before it. The first always does.
  bool best = false;
};

struct History {
  std::vector<Epoch> epochs;

  /// The last epoch that was the best so far. Throws if there is none.
  const Epoch &best() const;
};

struct FitOptions {
  int64_t epochs = 1;
  /// Where batches go. By default that is where the model is. Move the model
  /// yourself.
  std::optional<c10::Device> device = {};

  /// Stepped after each update, and after each epoch.
  Scheduler *scheduler = nullptr;
  Scheduler *epoch_scheduler = nullptr;
  /// The limit of the gradients' joint norm.
  std::optional<double> clip_norm = {};
  /// Batches for one update.
  int64_t accumulate = 1;

  /// The score that picks the best epoch: the validation's, or without one the
  /// training's.
  std::string monitor = "loss";
  /// By default a name that contains `loss` or `error` is minimized, one that
  /// contains `acc` is maximized, and any other is an error.
  std::optional<bool> maximize = {};
  /// A `Checkpoint` of the best epoch's model. Its metadata has `epoch` and the
  /// scores.
  std::filesystem::path best = {};

  /// The whole run is saved here after each epoch. If the file exists, the run
  /// goes on from it.
  std::filesystem::path checkpoint = {};
  /// Also save after every so many updates.
  int64_t checkpoint_every = 0;
  /// More parts for that file, such as an average of the weights. Its metadata
  /// is kept too.
  Checkpoint extra = {};

  /// A folder for scalars. Their step is the number of updates.
  std::filesystem::path tensorboard = {};
  /// Updates between the points of `batch/loss` and `batch/lr`, each of which
  /// waits for the device.
  int64_t log_every = 50;
  /// A bar on standard error, if that is a terminal.
  bool progress = true;
  StepTimer *timer = nullptr;

  /// Called before the update is saved, with the number of updates so far.
  std::function<void(int64_t step)> on_update = {};
  std::function<void(const Epoch &)> on_epoch = {};
  /// Ends the run after this many epochs in a row that are not the best.
  std::optional<int64_t> patience = {};
};

namespace detail {

/// What `fit` needs of its loaders and its step, without their types.
struct FitPasses {
  BatchOrder &train;
  BatchOrder *validation;
  std::function<void(c10::Device, StepTimer *,
                     const std::function<void(const Scores &)> &)>
      for_each_batch;
  std::function<Averages(c10::Device)> validate;
};

History run_fit(ModuleRef model, torch::optim::Optimizer &optimizer,
                const FitPasses &passes, const FitOptions &options);

template <typename Loader, typename Step>
auto training_pass(Loader &loader, Step &step) {
  return [&](c10::Device device, StepTimer *timer,
             const std::function<void(const Scores &)> &update) {
    // Nothing in an update waits for the device, so the next batch is copied
    // while it is still queued. Fetching sooner would put a dataset's draws
    // before a save.
    for (auto &batch : Prefetcher(loader, device, timer, /*ahead=*/false))
      update(scores_of(step, batch, loader.batch_rows()));
  };
}

template <typename Loader>
concept loader = std::derived_from<std::remove_cvref_t<Loader>, BatchOrder>;

} // namespace detail

/// Trains, and validates after each epoch. `step` is as for `evaluate`.
///
///     auto history = nntidy::fit(model, optimizer, train, validation, step,
///                                {.epochs = 3, .clip_norm = 1, .checkpoint =
///                                "run.pt"});
///
/// An update is forward, backward, clip, the optimizer's step, the scheduler's,
/// and then clearing the gradients. A run that is killed and started again ends
/// with the same bits as one that never stopped. A loss that is not finite
/// throws, and is never saved.
template <detail::loader Train, detail::loader Validation, typename Step>
History fit(ModuleRef model, torch::optim::Optimizer &optimizer, Train &&train,
            Validation &&validation, Step step,
            const FitOptions &options = {}) {
  const auto validate = [&](c10::Device device) {
    return evaluate(model, validation, std::ref(step), device);
  };
  return detail::run_fit(
      model, optimizer,
      {train, &validation, detail::training_pass(train, step), validate},
      options);
}

/// The same without validation.
template <detail::loader Train, typename Step>
  requires(!detail::loader<Step>)
History fit(ModuleRef model, torch::optim::Optimizer &optimizer, Train &&train,
            Step step, const FitOptions &options = {}) {
  return detail::run_fit(
      model, optimizer,
      {train, nullptr, detail::training_pass(train, step), nullptr}, options);
}

struct OverfitOptions {
  int64_t steps = 300;
  /// The last loss must be at most this share of the first, and not negative.
  double share = 0.05;
};

struct Overfit {
  /// The loss before each step.
  std::vector<double> losses;
  bool passed = false;
};

/// The first and last loss, and what to try if it failed.
std::ostream &operator<<(std::ostream &out, const Overfit &result);

/// Trains on one batch, which a sound model learns by heart. It then puts back
/// all that `audit` does, so real training can follow.
///
///     auto result = nntidy::overfit_one_batch(model, optimizer, [&] { return
///     loss(model(x), y); });
[[nodiscard]] Overfit
overfit_one_batch(ModuleRef model, torch::optim::Optimizer &optimizer,
                  const std::function<torch::Tensor()> &loss,
                  const OverfitOptions &options = {});

} // namespace nntidy
