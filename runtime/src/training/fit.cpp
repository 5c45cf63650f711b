// When a run updates, judges and saves. `Updater`, `RunFiles` and `RunReport`
// know how.
#include "../parallel/replicas.h"
#include "../state/text.h"
#include "fit_checks.h"
#include "history.h"
#include "run_files.h"
#include "run_report.h"
#include "run_setup.h"
#include "updater.h"

#include <deque>

namespace nntidy::detail {
namespace {

std::deque<Updater> updaters_for(ModuleRef model, const Updates &updates,
                                 const FitPasses &passes,
                                 const FitOptions &options) {
  std::deque<Updater> all;
  for (Update &update : updates)
    all.emplace_back(update, model, passes.train, options, updates.size() == 1);
  return all;
}

class FitRun {
public:
  FitRun(ModuleRef model, const Updates &updates, const FitPasses &passes,
         const FitOptions &options)
      : model_(model), updates_(updates), passes_(passes), options_(options),
        train_(passes.train), group_(train_.group()),
        device_(batch_device(model, options.device)),
        updaters_(updaters_for(model, updates, passes, options)),
        length_(train_, options), setup_(model, updates, options),
        log_(options, updates), files_(model, options, group_) {
    for (const Updater &updater : updaters_)
      updater.add_parts(files_.run);
    files_.run.add("step", step_)
        .add("setup", setup_)
        .add("train_loader", train_)
        .add("metrics", metrics_)
        .add("history", log_);
    if (passes.validation)
      files_.run.add("validation_loader", *passes.validation);
    if (options.scaler)
      files_.run.add("scaler", *options.scaler);
    if (options.average)
      files_.run.add("average", *options.average);
  }

  History run() {
    rewind_loaders();
    const bool resumed = files_.resume();
    if (resumed)
      take_up_saved_run();
    for (Updater &updater : updaters_)
      updater.begin(length_, step_, epochs_done_);
    // A run that cannot be saved should fail now, and not after its first
    // epoch. One that has ended writes nothing, so its files may be read-only.
    if (goes_on()) {
      files_.check_writable();
      resumed ? files_.keep(step_) : save();
    }
    report_ =
        std::make_unique<RunReport>(options_, train_, resumed ? step_ + 1 : 0);
    while (goes_on())
      run_epoch();
    // It may have ended in the middle of a pass.
    rewind_loaders();
    log_.history.metadata = files_.run.metadata;
    return log_.history;
  }

private:
  bool goes_on() const {
    return !length_.is_reached(step_, epochs_done_) &&
           (!options_.patience ||
            log_.epochs_since_best() < *options_.patience);
  }
  bool is_due(int64_t every) const { return every > 0 && step_ % every == 0; }
  double rate() const {
    return updaters_[0].optimizer().param_groups().front().options().get_lr();
  }

  void rewind_loaders() const {
    for (BatchSource *loader : {&train_, passes_.validation})
      if (loader)
        loader->rewind();
  }

  void take_up_saved_run() {
    epochs_done_ = setup_.epochs_done.value_or(std::ssize(log_.history.epochs));
    if (is_first_rank(group_)) {
      setup_.warn_of_lost_edits();
      std::cerr << c10::str(
          "nntidy: resuming from '", options_.checkpoint.string(), "' after ",
          step_, " updates, with ", epochs_done_,
          length_.epoch_limit ? c10::str(" of ", options_.epochs) : "",
          " epochs done\n");
    } else {
      metrics_.reset();
    }
    if (options_.on_resume)
      options_.on_resume(files_.run.metadata);
  }

  void run_epoch() {
    bool any = train_.position() > 0;
    enter_training_mode();
    const bool ended = passes_.for_each_batch(device_, options_.timer,
                                              [&](const RunStep &step) {
                                                any = true;
                                                return take_batch(step);
                                              });
    TORCH_CHECK(any, "The training stream gave no batch in epoch ",
                epochs_done_, ". It must start again for each epoch.");
    if (ended)
      end_epoch();
  }

  /// A model in training mode may have parts that are meant not to be.
  void enter_training_mode() {
    if (!model_->is_training())
      model_->train();
  }

  Scores run_step(const RunStep &step, size_t index) const {
    std::optional<Autocast> autocast;
    if (options_.autocast)
      autocast.emplace(device_, options_.autocast);
    return step(index);
  }

  void record(const Scores &scores, size_t index, Metrics &metrics) const {
    for (const auto &score : scores)
      metrics.add(updaters_[index].name_of(score.key()), score.value());
  }

  Mean forward(const RunStep &step, size_t index, bool counts) {
    if (group_ && train_.batch_rows() == 0)
      return {at::zeros({}), 0};
    const Scores scores = run_step(step, index);
    const Mean &loss = loss_to_train_on(scores);
    if (!counts)
      return loss;
    record(scores, index, metrics_);
    // It costs nothing on the CPU, where it comes before the weights are
    // harmed.
    if (loss.value.is_cpu())
      metrics_.check_finite(updaters_[index].name_of("loss"));
    if (!loss_.defined())
      loss_ = loss.value.detach();
    return loss;
  }

  /// False if the run ends in the middle of the pass.
  bool take_batch(const RunStep &step) {
    const bool ends_group =
        train_.position() % options_.accumulate == 0 || train_.at_end();
    loss_.reset();
    rate_ = rate();
    for (size_t i = 0; i < updaters_.size(); ++i) {
      if (!updaters_[i].takes_part(step_))
        continue;
      bool first = true;
      updaters_[i].run(
          [&] { return forward(step, i, std::exchange(first, false)); });
      if (ends_group)
        end_update_of(updaters_[i]);
    }
    group_is_open_ = !ends_group;
    if (ends_group)
      end_update();
    if (report_->bar_is_due()) {
      check_losses();
      report_->batch(loss_, epochs_done_, step_);
    }
    // The last update is judged and saved with the end of its epoch.
    if (!ends_group || train_.at_end())
      return true;
    const bool judged = is_due(options_.validate_every) || !goes_on();
    if (judged)
      judge(epochs_done_);
    if (judged || is_due(options_.checkpoint_every))
      save();
    if (judged && goes_on())
      enter_training_mode();
    return goes_on();
  }

  void end_update_of(Updater &updater) const {
    if (step_ == 0 && &updater == &updaters_[0])
      warn_if_unowned(model_, updates_);
    updater.end_update();
  }

  void end_update() {
    report_->update(loss_, rate_, ++step_);
    if (options_.scaler)
      options_.scaler->update();
    if (options_.average)
      options_.average->update();
    if (options_.on_update)
      options_.on_update(step_);
  }

  void end_epoch() {
    if (std::exchange(group_is_open_, false)) {
      for (Updater &updater : updaters_)
        if (updater.takes_part(step_)) {
          updater.finish_group();
          end_update_of(updater);
        }
      end_update();
    }
    for (Updater &updater : updaters_)
      updater.end_epoch();
    ++epochs_done_;
    if (step_ > log_.last_step() &&
        (options_.validate_every == 0 || is_due(options_.validate_every) ||
         !goes_on()))
      judge(epochs_done_ - 1);
    // The run's own file comes last, so that a kill before it repeats the rest.
    save();
  }

  void check_losses() const {
    for (const Updater &updater : updaters_)
      metrics_.check_finite(updater.name_of("loss"));
  }

  /// Gives every rank the sums of all, and throws unless the run is sound.
  void settle() {
    if (group_)
      metrics_.all_reduce(*group_);
    check_losses();
    check_weights_finite(updates_, step_);
  }

  Averages validate() const {
    if (!passes_.validation)
      return Averages();
    const WeightAverage::Applied averaged(options_.average);
    const EvalGuard guard(model_);
    Averages own =
        passes_.validate(device_, [&](const RunStep &step, Metrics &metrics) {
          for (size_t i = 0; i < updaters_.size(); ++i)
            record(run_step(step, i), i, metrics);
        });
    if (!group_ || passes_.validation->group())
      return own;
    // A loader that is not split may give each rank other figures.
    return load_averages(group_->all_gather(save_averages(own))[0]);
  }

  void judge(int64_t index) {
    settle();
    Averages train = metrics_.read();
    metrics_.reset();
    const Epoch &epoch =
        log_.add({index, step_, std::move(train), validate(), rate()});
    report_->epoch(epoch);
    if (epoch.best)
      files_.save_best(epoch);
    if (options_.on_epoch)
      options_.on_epoch(epoch);
  }

  void save() {
    for (const Updater &updater : updaters_)
      updater.check_schedulers();
    if (step_ > log_.last_step())
      settle();
    setup_.epochs_done = epochs_done_;
    files_.save(step_);
    // Rank 0 carries the sums so far, here as in a resumed run.
    if (!is_first_rank(group_))
      metrics_.reset();
  }

  ModuleRef model_;
  const Updates &updates_;
  const FitPasses &passes_;
  const FitOptions &options_;
  BatchSource &train_;
  ProcessGroup *group_;
  c10::Device device_;
  /// They give the ranks equal weights, so they come before the files.
  std::deque<Updater> updaters_;
  RunLength length_;
  RunSetup setup_;
  EpochLog log_;
  RunFiles files_;
  std::unique_ptr<RunReport> report_;
  Metrics metrics_;
  int64_t step_ = 0, epochs_done_ = 0;
  bool group_is_open_ = false;
  /// The latest batch's first loss, and the rate that it met.
  at::Tensor loss_;
  double rate_ = 0;
};

History run_updates(ModuleRef model, const Updates &updates,
                    const FitPasses &passes, const FitOptions &options) {
  check_fit_options(model, passes, options);
  check_updates(model, updates, passes, options);
  return FitRun(model, updates, passes, options).run();
}

} // namespace

History run_fit(ModuleRef model, const Updates &updates,
                const FitPasses &passes, const FitOptions &options) {
  TORCH_CHECK(!options.scheduler && !options.epoch_scheduler &&
                  !options.clip_norm,
              "With an Update, the schedulers and clip_norm are among its own "
              "options, and not among fit's.");
  return run_updates(model, updates, passes, options);
}

History run_fit(ModuleRef model, torch::optim::Optimizer &optimizer,
                const FitPasses &passes, const FitOptions &options) {
  Update update(optimizer, {.scheduler = options.scheduler,
                            .epoch_scheduler = options.epoch_scheduler,
                            .clip_norm = options.clip_norm});
  return run_updates(model, {update}, passes, options);
}

} // namespace nntidy::detail
