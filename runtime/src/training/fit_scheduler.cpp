#include "fit_scheduler.h"

namespace nntidy::detail {

void FitScheduler::begin(int64_t steps, bool may_stop,
                         std::optional<int64_t> batches) {
  if (!scheduler_)
    return;
  taken_ = scheduler_->steps_taken();
  const std::optional<int64_t> total = scheduler_->total_steps();
  if (!total || steps <= 0)
    return;
  const int64_t needed = taken_ + steps;
  TORCH_CHECK(may_stop || needed <= *total, "The ", option_, " has ", *total,
              " steps, and this run needs ", needed,
              ". Raise total_steps, or shorten the run.");
  // Any other length that is too long may be meant for a run in stages.
  if (needed < *total && *total == batches) {
    TORCH_WARN("The ", option_, " has ", *total,
               " steps, one for each batch, and this run ends after ", needed,
               " of them. Make that its total_steps, or the cycle will not "
               "finish.");
  }
}

void FitScheduler::check() const {
  TORCH_CHECK(!scheduler_ || scheduler_->steps_taken() <= taken_,
              "fit steps its ", option_,
              ", and other code has stepped it too. Remove that call of "
              "step(), and name a scheduler in only one option.");
}

void FitScheduler::step() {
  if (!scheduler_)
    return;
  check();
  scheduler_->step();
  taken_ = scheduler_->steps_taken();
}

} // namespace nntidy::detail
