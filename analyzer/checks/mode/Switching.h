// The fixes that set a mode or add a guard around a forward.
#pragma once

#include "checks/Fix.h"
#include "facts/Training.h"

namespace clang::nntidy::checks {

Fix addEval(const facts::UserCode &Code, const facts::TrainingFacts &Facts,
            const CallExpr *Forward);
Fix addTrain(const facts::UserCode &Code, const facts::TrainingFacts &Facts,
             const facts::MissingTrain &Forward);
Fix addGuard(const facts::UserCode &Code, const facts::TrainingFacts &Facts,
             const facts::MissingGuard &Forward);

/// Whether the function of \p At returns tensors that a caller may
/// differentiate.
bool mayReturnGraph(const facts::UserCode &Code, const facts::Path &At);

/// Whether a guard at \p At, which lasts to the end of its block, might cover
/// training.
bool mayTrainAfter(const facts::UserCode &Code,
                   const facts::TrainingFacts &Facts, const facts::Path &At);

} // namespace clang::nntidy::checks
