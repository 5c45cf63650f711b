// Finds where a member that is left out could be registered.
#pragma once

#include "facts/registry/Evidence.h"
#include "facts/registry/ModuleFacts.h"

namespace clang::nntidy::facts {

/// One for each constructor or method that leaves any of \p Loose in it.
std::vector<Completion> findCompletions(const Evidence &About,
                                        ArrayRef<const LooseObject *> Loose);

} // namespace clang::nntidy::facts
