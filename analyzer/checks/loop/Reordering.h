// The fixes that change the order of an update.
#pragma once

#include "checks/Fix.h"
#include "facts/optimizers/UpdateFacts.h"

namespace clang::nntidy::checks {

/// Adds the `zero_grad()` that \p Step lacks.
Fix addClearing(const facts::UserCode &Code, const facts::StepFacts &Step);

Fix moveClearing(const facts::UserCode &Code, const facts::StepFacts &Step);

/// Drops an `if` that only clears, and clears after the step under its twin.
Fix moveClearingIntoStep(const facts::UserCode &Code,
                         const facts::StepFacts &Step);

enum class Side { Before, After };

/// Moves the call \p Moved next to the statement of its function that leads to
/// \p Anchor. It goes before a step wherever that is, and after one only at its
/// own level, where it runs as often as it did.
Fix moveBeside(Fix Edit, const facts::UserCode &Code,
               const facts::Moment &Moved, const facts::Moment &Anchor,
               Side Where);

/// Moves a clipping before its step, unless the gradients are still scaled
/// there.
Fix moveClip(const facts::UserCode &Code, const facts::IdleClip &Idle);

/// Adds an `unscale_` before the clipping, or moves the late one there.
Fix unscaleFirst(const facts::UserCode &Code, const facts::EarlyClip &Early);

} // namespace clang::nntidy::checks
