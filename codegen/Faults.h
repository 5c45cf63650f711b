// Words why a member cannot be registered, and the cure.
#pragma once

#include "facts/marks/MarkedClass.h"

namespace clang::nntidy::codegen {

std::string explain(const facts::MarkedClass &Owner,
                    const facts::MarkedMember &Member);

} // namespace clang::nntidy::codegen
