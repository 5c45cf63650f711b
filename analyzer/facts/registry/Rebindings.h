// Finds where a member and the registry part ways.
#pragma once

#include "facts/registry/Evidence.h"
#include "facts/registry/ModuleFacts.h"

namespace clang::nntidy::facts {

std::vector<Rebinding> findRebindings(const Program &All, States &State,
                                      const EvidenceMap &Members);

} // namespace clang::nntidy::facts
