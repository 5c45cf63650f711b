// The git checkout that a path lies in.
#pragma once

#include "llvm/ADT/StringRef.h"
#include <string>

namespace clang::nntidy::driver {

/// The top of the checkout that holds \p Path, or else the working folder. A
/// submodule counts as a part of its superproject.
std::string repositoryRootOf(llvm::StringRef Path);

} // namespace clang::nntidy::driver
