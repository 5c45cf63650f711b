// What keeps `fit` from running to its end without learning.
#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

void check_fit_options(torch::optim::Optimizer &optimizer,
                       const FitOptions &options);

/// Throws if `checkpoint` or `best` names something that no write replaces.
void check_fit_files(const FitOptions &options);

/// Throws unless the optimizer has some of the model's parameters, and each
/// once.
void check_ownership(ModuleRef model, const torch::optim::Optimizer &optimizer);

/// After a backward pass: warns of gradients that no step will use.
void warn_if_unowned(ModuleRef model, const torch::optim::Optimizer &optimizer);

/// The loss can be finite while its gradients are not.
void check_weights_finite(const torch::optim::Optimizer &optimizer,
                          int64_t step);

} // namespace nntidy::detail
