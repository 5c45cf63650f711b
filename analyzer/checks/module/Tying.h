// The fixes that tie two weights with `nntidy::tie`. There is none in a file
// that does not use the runtime already.
#pragma once

#include "checks/Fix.h"
#include "facts/Unit.h"

namespace clang::nntidy::checks {

/// For the statement `head->weight = embed->weight;`.
Fix tieInPlaceOf(facts::Unit &Facts, const facts::Path &At,
                 const api::Call &Assignment);

/// For the statement `out = register_parameter("out", embed->weight);`.
Fix tieAfter(facts::Unit &Facts, const facts::Path &At);

} // namespace clang::nntidy::checks
