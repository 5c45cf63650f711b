// TorchScript modules in the members of a `torch::nn::Module`, which cannot
// register them.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// Those that are loaded and run, and that nothing moves or switches by hand.
std::vector<const FieldDecl *> findStrandedScripts(const UserCode &Code);

} // namespace clang::nntidy::facts
