#include "run_length.h"

#include <c10/util/safe_numerics.h>

namespace nntidy::detail {
namespace {

/// `epochs` may be the largest number, for a run that `patience` ends.
int64_t saturated_product(int64_t a, int64_t b) {
  int64_t product = 0;
  return c10::mul_overflows(a, b, &product) ? INT64_MAX / 2 : product;
}

} // namespace

RunLength::RunLength(const BatchSource &train, const FitOptions &options)
    : step_limit(options.max_steps), updates(options.max_steps),
      may_stop(options.patience.has_value()) {
  if (!step_limit || options.epochs > 1)
    epochs = epoch_limit = options.epochs;
  const std::optional<int64_t> length = train.length();
  if (!length) {
    may_stop |= step_limit && epoch_limit;
    return;
  }
  const int64_t each = (*length - 1) / options.accumulate + 1;
  const int64_t all =
      std::min(step_limit.value_or(INT64_MAX),
               epoch_limit ? saturated_product(*epoch_limit, each) : INT64_MAX);
  updates = all;
  epochs = all / each;
  if (!step_limit)
    batches = saturated_product(options.epochs, *length);
}

} // namespace nntidy::detail
