#include "../state/optimizer_state.h"
#include "../state/text.h"
#include "fit_checks.h"
#include "fit_scheduler.h"
#include "history.h"
#include "progress.h"
#include "run_setup.h"

#include <nntidy/tensorboard.h>

namespace nntidy::detail {
namespace {

class FitRun {
public:
  FitRun(ModuleRef model, torch::optim::Optimizer &optimizer,
         const FitPasses &passes, const FitOptions &options)
      : model_(model), optimizer_(optimizer), passes_(passes),
        options_(options),
        device_(options.device ? *options.device : device_of(model)),
        setup_(model, optimizer, options),
        accumulator_(optimizer, options.accumulate, passes.train),
        scheduler_(options.scheduler, "scheduler"),
        epoch_scheduler_(options.epoch_scheduler, "epoch_scheduler"),
        log_(options), bar_(options.progress), checkpoint_(options.extra) {
    check_fit_options(optimizer, options);
    check_ownership(model, optimizer);
    checkpoint_.add("model", model)
        .add("optimizer", optimizer)
        .add("step", step_)
        .add("setup", setup_);
    checkpoint_.add("train_loader", passes.train)
        .add("metrics", metrics_)
        .add("history", log_);
    if (passes.validation)
      checkpoint_.add("validation_loader", *passes.validation);
    if (options.scheduler)
      checkpoint_.add("scheduler", *options.scheduler);
    if (options.epoch_scheduler)
      checkpoint_.add("epoch_scheduler", *options.epoch_scheduler);
  }

  History run() {
    const bool resumed = !options_.checkpoint.empty() &&
                         std::filesystem::exists(options_.checkpoint);
    if (resumed) {
      checkpoint_.load(options_.checkpoint);
      setup_.warn_of_lost_edits();
      std::cerr << c10::str("nntidy: resuming from '",
                            options_.checkpoint.string(), "' after ", step_,
                            " updates, with ", epochs_done(), " of ",
                            options_.epochs, " epochs done\n");
    } else {
      for (BatchOrder *loader : {&passes_.train, passes_.validation})
        if (loader)
          loader->rewind();
    }
    begin_schedules();
    // A run that cannot be saved should fail now, and not after its first
    // epoch. One that has ended writes nothing, so its files may be read-only.
    if (goes_on())
      check_fit_files(options_);
    if (!resumed)
      save();
    if (!options_.tensorboard.empty())
      writer_ = std::make_unique<SummaryWriter>(options_.tensorboard,
                                                resumed ? step_ + 1 : 0);
    optimizer_.zero_grad();
    while (goes_on()) {
      // A model in training mode may have parts that are meant not to be.
      if (!model_->is_training())
        model_->train();
      passes_.for_each_batch(device_, options_.timer,
                             [&](const Scores &scores) { take_batch(scores); });
      end_epoch();
    }
    return log_.history;
  }

private:
  int64_t epochs_done() const { return std::ssize(log_.history.epochs); }
  bool goes_on() const {
    return epochs_done() < options_.epochs &&
           (!options_.patience ||
            log_.epochs_since_best() < *options_.patience);
  }
  double rate() const {
    return optimizer_.param_groups().front().options().get_lr();
  }

  void begin_schedules() {
    const int64_t epochs = options_.epochs;
    const int64_t updates =
        epochs * Accumulator::updates_in(passes_.train, options_.accumulate);
    const int64_t batches = epochs * passes_.train.size();
    const bool may_stop = options_.patience.has_value();
    scheduler_.begin(updates - step_, may_stop, batches);
    epoch_scheduler_.begin(epochs - epochs_done(), may_stop, batches);
  }

  void take_batch(const Scores &scores) {
    const Mean *loss = scores.find("loss");
    TORCH_CHECK(loss, "The step gives ", some_of(scores.keys()),
                ", and fit trains on 'loss'.");
    TORCH_CHECK(loss->value.requires_grad(),
                "The loss has no graph. nntidy::audit tells more.");
    metrics_.add(scores);
    // It costs nothing on the CPU, where it comes before the weights are
    // harmed.
    if (loss->value.is_cpu())
      metrics_.check_finite();
    if (accumulator_.backward(*loss))
      update(*loss);
    if (bar_.due()) {
      metrics_.check_finite();
      bar_.draw(c10::str("epoch ", epochs_done()), passes_.train.position(),
                passes_.train.size(), loss->value.item<double>());
    }
  }

  void update(const Mean &loss) {
    if (step_++ == 0)
      warn_if_unowned(model_, optimizer_);
    if (writer_ && step_ % options_.log_every == 0) {
      writer_->add_scalar("batch/loss", loss.value.item<double>(), step_);
      writer_->add_scalar("batch/lr", rate(), step_);
    }
    if (options_.clip_norm)
      clip_grad_norm_(parameters_of(optimizer_), *options_.clip_norm);
    optimizer_.step();
    scheduler_.step();
    optimizer_.zero_grad();
    if (options_.on_update)
      options_.on_update(step_);
    // The last update is saved with the end of its epoch.
    if (options_.checkpoint_every > 0 &&
        step_ % options_.checkpoint_every == 0 &&
        passes_.train.position() < passes_.train.size()) {
      metrics_.check_finite();
      check_weights_finite(optimizer_, step_);
      save();
    }
  }

  void end_epoch() {
    Averages train = metrics_.read();
    metrics_.reset();
    check_weights_finite(optimizer_, step_);
    Averages validation =
        passes_.validate ? passes_.validate(device_) : Averages();
    bar_.clear();
    epoch_scheduler_.step();
    const Epoch &epoch = log_.add({epochs_done(), step_, std::move(train),
                                   std::move(validation), rate()});
    if (writer_) {
      for (const auto &score : epoch.train)
        writer_->add_scalar("train/" + score.key(), score.value(), step_);
      for (const auto &score : epoch.validation)
        writer_->add_scalar("validation/" + score.key(), score.value(), step_);
    }
    // The run's own file comes last, so that a kill before it repeats the rest.
    if (epoch.best && !options_.best.empty())
      save_best(epoch);
    if (options_.on_epoch)
      options_.on_epoch(epoch);
    save();
  }

  void save_best(const Epoch &epoch) const {
    Checkpoint best(model_);
    best.metadata = checkpoint_.metadata;
    for (const auto &score : judged_scores(epoch))
      best.metadata[score.key()] = score.value();
    best.metadata["epoch"] = epoch.index;
    best.save(options_.best);
  }

  void save() const {
    scheduler_.check();
    epoch_scheduler_.check();
    if (!options_.checkpoint.empty())
      checkpoint_.save(options_.checkpoint);
  }

  ModuleRef model_;
  torch::optim::Optimizer &optimizer_;
  const FitPasses &passes_;
  const FitOptions &options_;
  c10::Device device_;
  RunSetup setup_;
  Accumulator accumulator_;
  FitScheduler scheduler_, epoch_scheduler_;
  EpochLog log_;
  ProgressBar bar_;
  Checkpoint checkpoint_;
  Metrics metrics_;
  int64_t step_ = 0;
  std::unique_ptr<SummaryWriter> writer_;
};

} // namespace

History run_fit(ModuleRef model, torch::optim::Optimizer &optimizer,
                const FitPasses &passes, const FitOptions &options) {
  return FitRun(model, optimizer, passes, options).run();
}

} // namespace nntidy::detail
