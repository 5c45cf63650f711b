// What keeps `fit` from running to its end without learning.
#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

void check_fit_options(ModuleRef model, const FitPasses &passes,
                       const FitOptions &options);

/// Throws unless each update has a step and a name of its own, and its
/// optimizer has some of the model's parameters, and each once.
void check_updates(ModuleRef model, const Updates &updates,
                   const FitPasses &passes, const FitOptions &options);

/// Throws unless there is one, and it has a graph.
const Mean &loss_to_train_on(const Scores &scores);

/// After a backward pass: warns of parameters that no step will change.
void warn_if_unowned(ModuleRef model, const Updates &updates);

/// The loss can be finite while its gradients are not.
void check_weights_finite(const Updates &updates, int64_t step);

} // namespace nntidy::detail
