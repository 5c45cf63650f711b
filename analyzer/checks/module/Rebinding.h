// The fixes that make a member and the registry agree again.
#pragma once

#include "checks/Fix.h"
#include "facts/registry/ModuleFacts.h"

namespace clang::nntidy::checks {

Fix mendRebinding(const facts::UserCode &Code, const facts::Rebinding &R);

} // namespace clang::nntidy::checks
