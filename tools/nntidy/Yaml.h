// Adds to the user's YAML files, and keeps their comments and layout.
#pragma once

#include "llvm/Support/Error.h"

namespace clang::nntidy {

/// \p Text, a `.clang-tidy`, with \p Globs at the end of its `Checks`.
llvm::Expected<std::string> withChecks(llvm::StringRef Text,
                                       llvm::StringRef Globs);

/// \p Text, a `.pre-commit-config.yaml`, with \p Repo, a list item, first in
/// its `repos`.
llvm::Expected<std::string> withRepo(llvm::StringRef Text,
                                     llvm::StringRef Repo);

/// \p Text with \p Lines after it, in its own line ends.
std::string withLines(llvm::StringRef Text, llvm::StringRef Lines);

} // namespace clang::nntidy
