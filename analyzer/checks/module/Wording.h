// Words that the registration checks share.
#pragma once

#include "api/Layers.h"

namespace clang::nntidy::checks {

/// What happens to unregistered state, as a clause about \p Pronoun.
std::string consequence(api::State Lost, StringRef Pronoun);

} // namespace clang::nntidy::checks
