#include "../state/optimizer_state.h"
#include "../state/tensors.h"
#include "../state/text.h"
#include "history.h"
#include "progress.h"

#include <nntidy/tensorboard.h>
#include <torch/optim/lbfgs.h>

namespace nntidy::detail {
namespace {

void check_fit_options(torch::optim::Optimizer &optimizer,
                       const FitOptions &options) {
  TORCH_CHECK(options.epochs > 0, "epochs must be at least 1, and is ",
              options.epochs, ".");
  TORCH_CHECK(options.log_every > 0, "log_every must be at least 1, and is ",
              options.log_every, ".");
  TORCH_CHECK(options.patience.value_or(1) > 0, "patience must be at least 1.");
  TORCH_CHECK(options.checkpoint_every <= 0 || !options.checkpoint.empty(),
              "checkpoint_every needs a path in checkpoint.");
  TORCH_CHECK(options.best.empty() || options.checkpoint.empty() ||
                  std::filesystem::weakly_canonical(
                      std::filesystem::absolute(options.best)) !=
                      std::filesystem::weakly_canonical(
                          std::filesystem::absolute(options.checkpoint)),
              "best and checkpoint name the same file. Give each its own.");
  for (const Scheduler *scheduler :
       {options.scheduler, options.epoch_scheduler})
    TORCH_CHECK(!scheduler || &scheduler->optimizer() == &optimizer,
                "The scheduler belongs to another optimizer.");
  TORCH_CHECK(!dynamic_cast<torch::optim::LBFGS *>(&optimizer),
              "fit cannot step LBFGS, which computes its own loss. Write that "
              "loop yourself.");
}

/// A model that the optimizer cannot train would run to the end without a sign.
void check_ownership(ModuleRef model, const std::vector<at::Tensor> &owned) {
  TORCH_CHECK(without_repeats(owned).size() == owned.size(),
              "The optimizer has a tensor twice, and would step it twice. "
              "Build it from "
              "nntidy::unique_parameters(model).");
  const auto own = unique_parameters(model);
  TORCH_CHECK(std::ranges::any_of(own,
                                  [&](const at::Tensor &parameter) {
                                    return parameter.requires_grad() &&
                                           std::ranges::count(
                                               owned, identity(parameter),
                                               identity) != 0;
                                  }),
              "The optimizer has none of the model's trainable parameters. "
              "nntidy::audit tells more.");
}

class FitRun {
public:
  FitRun(ModuleRef model, torch::optim::Optimizer &optimizer,
         const FitPasses &passes, const FitOptions &options)
      : model_(model), optimizer_(optimizer), passes_(passes),
        options_(options),
        device_(options.device ? *options.device : device_of(model)),
        parameters_(parameters_of(optimizer)),
        accumulator_(optimizer, options.accumulate, passes.train),
        log_(options), bar_(options.progress), checkpoint_(options.extra) {
    check_fit_options(optimizer, options);
    check_ownership(model, parameters_);
    checkpoint_.add("model", model)
        .add("optimizer", optimizer)
        .add("step", step_);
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
      std::cerr << c10::str("nntidy: resuming from '",
                            options_.checkpoint.string(), "' after ", step_,
                            " updates, with ", epochs_done(), " of ",
                            options_.epochs, " epochs done\n");
    } else {
      for (BatchOrder *loader : {&passes_.train, passes_.validation})
        if (loader)
          loader->rewind();
      // A run that cannot be saved should fail now, and not after its first
      // epoch.
      save();
    }
    if (!options_.tensorboard.empty())
      writer_ = std::make_unique<SummaryWriter>(
          options_.tensorboard,
          resumed ? std::optional(step_ + 1) : std::nullopt);
    optimizer_.zero_grad();
    while (
        epochs_done() < options_.epochs &&
        (!options_.patience || log_.epochs_since_best() < *options_.patience)) {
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
  double rate() const {
    return optimizer_.param_groups().front().options().get_lr();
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
    ++step_;
    if (writer_ && step_ % options_.log_every == 0) {
      writer_->add_scalar("batch/loss", loss.value.item<double>(), step_);
      writer_->add_scalar("batch/lr", rate(), step_);
    }
    if (options_.clip_norm)
      clip_grad_norm_(parameters_, *options_.clip_norm);
    optimizer_.step();
    if (options_.scheduler)
      options_.scheduler->step();
    optimizer_.zero_grad();
    if (options_.on_update)
      options_.on_update(step_);
    // The last update is saved with the end of its epoch.
    if (options_.checkpoint_every > 0 &&
        step_ % options_.checkpoint_every == 0 &&
        passes_.train.position() < passes_.train.size())
      save();
  }

  void end_epoch() {
    Averages train = metrics_.read();
    metrics_.reset();
    Averages validation =
        passes_.validate ? passes_.validate(device_) : Averages();
    bar_.clear();
    if (options_.epoch_scheduler)
      options_.epoch_scheduler->step();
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

  /// The loss can be finite while its gradients are not.
  void check_weights_finite() const {
    std::vector<at::Tensor> flags;
    flags.reserve(parameters_.size());
    for (const at::Tensor &parameter : parameters_)
      flags.push_back(
          parameter.detach().isnan().any().to(parameters_[0].device()));
    TORCH_CHECK(!at::stack(flags).any().item<bool>(), "A weight is NaN after ",
                step_,
                " updates, so nothing was saved. nntidy::audit names the "
                "gradients that are not finite.");
  }

  void save_best(const Epoch &epoch) const {
    check_weights_finite();
    Checkpoint best(model_);
    best.metadata = checkpoint_.metadata;
    for (const auto &score : judged_scores(epoch))
      best.metadata[score.key()] = score.value();
    best.metadata["epoch"] = epoch.index;
    best.save(options_.best);
  }

  void save() const {
    if (options_.checkpoint.empty())
      return;
    metrics_.check_finite();
    check_weights_finite();
    checkpoint_.save(options_.checkpoint);
  }

  ModuleRef model_;
  torch::optim::Optimizer &optimizer_;
  const FitPasses &passes_;
  const FitOptions &options_;
  c10::Device device_;
  std::vector<at::Tensor> parameters_;
  Accumulator accumulator_;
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
