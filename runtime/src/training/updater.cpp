#include "updater.h"

#include <ATen/autocast_mode.h>

namespace nntidy::detail {

Updater::Updater(Update &update, ModuleRef model, const BatchSource &train,
                 const FitOptions &options, bool alone)
    : update_(update),
      accumulator_(update.optimizer(), options.accumulate, train, model),
      scheduler_(update.options().scheduler, "scheduler"),
      epoch_scheduler_(update.options().epoch_scheduler, "epoch_scheduler") {
  accumulator_.confined_ = !alone;
  update.accumulator_ = &accumulator_;
  update.scaler_ = options.scaler;
}

Updater::~Updater() {
  update_.accumulator_ = nullptr;
  update_.scaler_ = nullptr;
}

std::string Updater::name_of(const std::string &score) const {
  const std::string &name = update_.options().name;
  return name.empty() ? score : name + '/' + score;
}

bool Updater::takes_part(int64_t step) const {
  return step % update_.options().every == 0;
}

void Updater::add_parts(Checkpoint &checkpoint) const {
  checkpoint.add(name_of("optimizer"), optimizer());
  if (auto *own = dynamic_cast<Stateful *>(&update_))
    checkpoint.add(name_of("update"), *own);
  if (Scheduler *scheduler = update_.options().scheduler)
    checkpoint.add(name_of("scheduler"), *scheduler);
  if (Scheduler *scheduler = update_.options().epoch_scheduler)
    checkpoint.add(name_of("epoch_scheduler"), *scheduler);
}

void Updater::begin(const RunLength &length, int64_t step,
                    int64_t epochs_done) {
  const auto own = [every = update_.options().every](int64_t updates) {
    return updates == 0 ? 0 : (updates - 1) / every + 1;
  };
  scheduler_.begin(own(length.updates.value_or(0)) - own(step), length.may_stop,
                   length.batches);
  epoch_scheduler_.begin(length.epochs.value_or(0) - epochs_done,
                         length.may_stop, length.batches);
  optimizer().zero_grad();
}

void Updater::finish_group() {
  if (accumulator_.finish() && update_.admit())
    update_.step();
}

void Updater::end_update() {
  scheduler_.step();
  optimizer().zero_grad();
  // In case the whole run is inside an `Autocast`.
  at::autocast::clear_cache();
}

void Updater::check_schedulers() const {
  scheduler_.check();
  epoch_scheduler_.check();
}

} // namespace nntidy::detail
