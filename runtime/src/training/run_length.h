#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

/// How long a run will be from its start to its end, as far as that is known.
struct RunLength {
  RunLength(const BatchSource &train, const FitOptions &options);

  /// Whether `epochs` or `max_steps` ends the run here.
  bool is_reached(int64_t step, int64_t epochs_done) const {
    return (step_limit && step >= *step_limit) ||
           (epoch_limit && epochs_done >= *epoch_limit);
  }

  std::optional<int64_t> step_limit, epoch_limit;
  /// Its updates, its whole epochs and its batches.
  std::optional<int64_t> updates, epochs, batches;
  /// It may be shorter than those.
  bool may_stop;
};

} // namespace nntidy::detail
