// A check that a model can learn at all.
#pragma once

#include <nntidy/module_ref.h>

namespace nntidy {

struct OverfitOptions {
  int64_t steps = 300;
  /// The last loss must be at most this share of the first, and not negative.
  double share = 0.05;
};

struct Overfit {
  /// The loss before each step.
  std::vector<double> losses;
  bool passed = false;
};

/// The first and last loss, and what to try if it failed.
std::ostream &operator<<(std::ostream &out, const Overfit &result);

/// Trains on one batch, which a sound model learns by heart. It then puts back
/// all that `audit` does, so real training can follow.
///
///     auto result = nntidy::overfit_one_batch(model, optimizer, [&] { return
///     loss(model(x), y); });
[[nodiscard]] Overfit
overfit_one_batch(ModuleRef model, torch::optim::Optimizer &optimizer,
                  const std::function<torch::Tensor()> &loss,
                  const OverfitOptions &options = {});

} // namespace nntidy
