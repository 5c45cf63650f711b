// The fixes that change the order of an update.
#pragma once

#include "checks/Fix.h"
#include "facts/update/UpdateFacts.h"

namespace clang::nntidy::checks {

/// Adds a `zero_grad()` for the optimizer whose `step()` is at \p Step.
Fix clearAfter(Fix Edit, const facts::Path &Step);

Fix moveClearing(const facts::UserCode &Code, const facts::StepFacts &Step);

enum class Side { Before, After };

/// Moves the call \p Moved next to the statement of its function that leads to
/// \p Anchor.
Fix moveBeside(Fix Edit, const facts::UserCode &Code,
               const facts::Moment &Moved, const facts::Moment &Anchor,
               Side Where);

} // namespace clang::nntidy::checks
