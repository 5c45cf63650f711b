// A whole training loop, made of the other parts.
#pragma once

#include <nntidy/average.h>
#include <nntidy/checkpoint.h>
#include <nntidy/evaluate.h>
#include <nntidy/overfit.h>
#include <nntidy/update.h>

namespace nntidy {

/// The scores of an epoch, or with `validate_every` of so many updates.
struct Epoch {
  /// The pass through the data in which it ended, from 0.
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

  /// The metadata of `extra`; in a resumed run, as it was saved.
  std::map<std::string, Value> metadata = {};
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
  /// More parts for that file, such as a counter. Its metadata is kept too.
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

  /// Ends the run after so many updates, in as many epochs as that takes.
  /// `epochs` above 1 is a second limit.
  std::optional<int64_t> max_steps = {};
  /// Validates after every so many updates and at the run's end, and not after
  /// each epoch. `History`, `best`, `on_epoch` and `patience` then count those.
  int64_t validate_every = 0;
  /// Keeps so many of the latest saves beside `checkpoint`, as
  /// `run.step-000120.pt`.
  int64_t keep_checkpoints = 0;
  /// `checkpoint` and `best` leave out the frozen weights that the run began
  /// with.
  bool trained_only = false;
  /// Updated after each update. Validation and `best` use its weights.
  WeightAverage *average = nullptr;
  /// The step runs under an `Autocast` to this dtype.
  std::optional<at::ScalarType> autocast = {};
  GradScaler *scaler = nullptr;
  /// Called before a resumed run trains, with the saved metadata of `extra`.
  std::function<void(const std::map<std::string, Value> &metadata)> on_resume =
      {};
};

namespace detail {

/// Runs the step with this index on one batch.
using RunStep = std::function<Scores(size_t index)>;

/// What `fit` needs of its loaders and its steps, without their types.
struct FitPasses {
  BatchSource &train;
  BatchSource *validation;
  size_t steps;
  /// Goes on while the callback returns true, and says whether the pass ended.
  std::function<bool(c10::Device, StepTimer *,
                     const std::function<bool(const RunStep &)> &)>
      for_each_batch;
  std::function<Averages(
      c10::Device, const std::function<void(const RunStep &, Metrics &)> &)>
      validate;
  /// The two loaders read one source.
  bool share_a_source = false;
};

History run_fit(ModuleRef model, const Updates &updates,
                const FitPasses &passes, const FitOptions &options);
History run_fit(ModuleRef model, torch::optim::Optimizer &optimizer,
                const FitPasses &passes, const FitOptions &options);

/// `validation` points to a loader, or is `nullptr`.
template <typename Trainer, typename Train, typename Validation,
          typename... Steps>
History fit_with(ModuleRef model, Trainer &trainer, Train &train_loader,
                 Validation validation, std::tuple<Steps...> &steps,
                 const FitOptions &options) {
  const auto bind = [&](auto &batch, int64_t rows) -> RunStep {
    return [&steps, &batch, rows](size_t index) {
      Scores scores;
      const auto run_if_asked = [&](auto &step) {
        if (index-- == 0)
          scores = scores_of(step, batch, rows);
      };
      std::apply([&](auto &...each) { (run_if_asked(each), ...); }, steps);
      return scores;
    };
  };
  auto &&train = as_source(train_loader);
  FitPasses passes{train, nullptr, sizeof...(Steps), {}, {}};
  passes.for_each_batch = [&](c10::Device device, StepTimer *timer,
                              const auto &take) {
    // Nothing in an update waits for the device, so the next batch is copied
    // while it is still queued. Fetching sooner would put a dataset's draws
    // before a save.
    for (auto &batch : Prefetcher(train, device, timer, /*ahead=*/false))
      if (!take(bind(batch, train.batch_rows())))
        return false;
    return true;
  };
  if constexpr (std::is_null_pointer_v<Validation>) {
    return run_fit(model, trainer, passes, options);
  } else {
    auto &&held_out = as_source(*validation);
    passes.validation = &held_out;
    passes.share_a_source =
        passes.validation == &passes.train ||
        static_cast<const void *>(&source_in(train_loader)) ==
            &source_in(*validation);
    passes.validate = [&](c10::Device device, const auto &score) {
      return average_over(held_out, device, [&](auto &batch, Metrics &metrics) {
        score(bind(batch, held_out.batch_rows()), metrics);
      });
    };
    return run_fit(model, trainer, passes, options);
  }
}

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
  auto steps = std::tie(step);
  return detail::fit_with(model, optimizer, train, &validation, steps, options);
}

/// The same without validation.
template <detail::loader Train, typename Step>
  requires(!detail::loader<Step>)
History fit(ModuleRef model, torch::optim::Optimizer &optimizer, Train &&train,
            Step step, const FitOptions &options = {}) {
  auto steps = std::tie(step);
  return detail::fit_with(model, optimizer, train, nullptr, steps, options);
}

/// With several updates, which run in their order on each batch, each on its
/// own step. `model` holds all that they train.
template <detail::loader Train, detail::loader Validation, typename... Steps>
History fit(ModuleRef model, const Updates &updates, Train &&train,
            Validation &&validation, std::tuple<Steps...> steps,
            const FitOptions &options = {}) {
  return detail::fit_with(model, updates, train, &validation, steps, options);
}

template <detail::loader Train, typename... Steps>
History fit(ModuleRef model, const Updates &updates, Train &&train,
            std::tuple<Steps...> steps, const FitOptions &options = {}) {
  return detail::fit_with(model, updates, train, nullptr, steps, options);
}

/// With an update in place of the optimizer.
template <detail::loader Train, detail::loader Validation, typename Step>
History fit(ModuleRef model, Update &update, Train &&train,
            Validation &&validation, Step step,
            const FitOptions &options = {}) {
  return fit(model, Updates{update}, train, validation, std::tie(step),
             options);
}

template <detail::loader Train, typename Step>
  requires(!detail::loader<Step>)
History fit(ModuleRef model, Update &update, Train &&train, Step step,
            const FitOptions &options = {}) {
  return fit(model, Updates{update}, train, std::tie(step), options);
}

} // namespace nntidy
