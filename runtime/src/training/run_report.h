#pragma once

#include "progress.h"

#include <nntidy/fit.h>
#include <nntidy/tensorboard.h>

namespace nntidy::detail {

/// What a run shows while it goes: the bar, and TensorBoard's scalars. Only
/// rank 0 shows anything.
class RunReport {
public:
  /// A resumed run gives the first step that it has yet to log.
  RunReport(const FitOptions &options, const BatchSource &train,
            int64_t first_step);

  /// `loss` is the batch's, or undefined if this rank had no row.
  void batch(const at::Tensor &loss, int64_t epoch, int64_t step);
  void update(const at::Tensor &loss, double rate, int64_t step);
  void epoch(const Epoch &epoch);

  bool bar_is_due() const { return bar_.due(); }

private:
  const FitOptions &options_;
  const BatchSource &train_;
  ProgressBar bar_;
  std::optional<SummaryWriter> writer_;
};

} // namespace nntidy::detail
