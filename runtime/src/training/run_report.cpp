#include "run_report.h"
#include "../parallel/replicas.h"

namespace nntidy::detail {

RunReport::RunReport(const FitOptions &options, const BatchSource &train,
                     int64_t first_step)
    : options_(options), train_(train),
      bar_(options.progress && is_first_rank(train.group())) {
  if (!options.tensorboard.empty())
    on_first_rank(train.group(),
                  [&] { writer_.emplace(options.tensorboard, first_step); });
}

void RunReport::batch(const at::Tensor &loss, int64_t epoch, int64_t step) {
  if (!loss.defined())
    return;
  if (options_.max_steps)
    bar_.draw("update", step, options_.max_steps, loss.item<double>());
  else
    bar_.draw(c10::str("epoch ", epoch), train_.position(), train_.length(),
              loss.item<double>());
}

void RunReport::update(const at::Tensor &loss, double rate, int64_t step) {
  if (!writer_ || step % options_.log_every != 0)
    return;
  if (loss.defined())
    writer_->add_scalar("batch/loss", loss.item<double>(), step);
  writer_->add_scalar("batch/lr", rate, step);
}

void RunReport::epoch(const Epoch &epoch) {
  bar_.clear();
  if (!writer_)
    return;
  for (const auto &score : epoch.train)
    writer_->add_scalar("train/" + score.key(), score.value(), epoch.step);
  for (const auto &score : epoch.validation)
    writer_->add_scalar("validation/" + score.key(), score.value(), epoch.step);
}

} // namespace nntidy::detail
