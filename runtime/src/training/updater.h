#pragma once

#include "fit_scheduler.h"
#include "run_length.h"

#include <nntidy/fit.h>

namespace nntidy::detail {

/// An `Update` for the length of one run, with what `fit` does around it.
class Updater {
public:
  /// It is `alone` if the run has no other update.
  Updater(Update &update, ModuleRef model, const BatchSource &train,
          const FitOptions &options, bool alone);
  Updater(const Updater &) = delete;
  ~Updater();

  torch::optim::Optimizer &optimizer() const { return update_.optimizer(); }
  /// The name under which a score of its step is kept.
  std::string name_of(const std::string &score) const;
  /// Whether it has a part in the update that follows `step` others.
  bool takes_part(int64_t step) const;

  void add_parts(Checkpoint &checkpoint) const;
  /// Call it once any saved state is loaded.
  void begin(const RunLength &length, int64_t step, int64_t epochs_done);

  void run(const Update::Forward &forward) { update_.run(forward); }
  /// Steps on a short group, at the end of a stream.
  void finish_group();
  /// Steps the scheduler, and clears the gradients.
  void end_update();
  void end_epoch() { epoch_scheduler_.step(); }
  /// Throws if other code has stepped one of its schedulers.
  void check_schedulers() const;

private:
  Update &update_;
  Accumulator accumulator_;
  FitScheduler scheduler_, epoch_scheduler_;
};

} // namespace nntidy::detail
