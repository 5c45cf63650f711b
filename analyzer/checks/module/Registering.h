// The fix that registers a member.
#pragma once

#include "checks/Fix.h"
#include "facts/registry/ModuleFacts.h"

namespace clang::nntidy::checks {

/// Registers \p Member under Python's keys, wherever it gets its final value.
Fix registerMember(const facts::UserCode &Code, const facts::Member &Member);

/// Where the warning goes: on the member, unless an editor holds its header
/// precompiled. clangd offers no fix for a warning outside the open file.
SourceLocation placeOf(const facts::Member &Member);

} // namespace clang::nntidy::checks
