// Finds where a member and the registry part ways.
#pragma once

#include "facts/module/Evidence.h"
#include "facts/module/ModuleFacts.h"

namespace clang::nntidy::facts {

std::vector<Rebinding> findRebindings(const Program &All, States &State,
                                      const EvidenceMap &Members);

} // namespace clang::nntidy::facts
