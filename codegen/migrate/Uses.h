// What a parse does with classes that other parses may move.
#pragma once

#include "codegen/migrate/Places.h"

namespace clang::nntidy::migrate {

std::vector<Use> findUses(const facts::UserCode &Code, Places &Where);

/// In a module, a bare `Module` names its base, and would come to mean
/// `nntidy::Module`.
std::vector<Respelling> findRespellings(const facts::UserCode &Code,
                                        Places &Where);

} // namespace clang::nntidy::migrate
