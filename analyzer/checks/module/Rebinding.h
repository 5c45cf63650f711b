// The fixes that make a member and the registry agree again.
#pragma once

#include "checks/Fix.h"
#include "facts/Unit.h"

namespace clang::nntidy::checks {

Fix mendRebinding(facts::Unit &Facts, const facts::Rebinding &R);

} // namespace clang::nntidy::checks
