#pragma once

#include <nntidy/schedulers.h>

namespace nntidy::detail {

/// A scheduler that `fit` alone may step, or none.
class FitScheduler {
public:
  /// `option` is its name in `FitOptions`.
  FitScheduler(Scheduler *scheduler, const char *option)
      : scheduler_(scheduler), option_(option) {}

  /// Call it once any saved state is loaded. The run has `steps` more to take,
  /// or fewer if it `may_stop`, and has `batches` from its start to its end.
  void begin(int64_t steps, bool may_stop, std::optional<int64_t> batches);

  /// Throws if other code has stepped it.
  void check() const;
  void step();

private:
  Scheduler *scheduler_;
  const char *option_;
  int64_t taken_ = 0;
};

} // namespace nntidy::detail
