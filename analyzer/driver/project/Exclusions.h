// The files that lie in a project, but are not its own to check.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/GlobPattern.h"

namespace clang::nntidy::driver {

class Exclusions {
public:
  /// Fails if one of \p Globs, from `--exclude`, is not valid. They must
  /// outlive the result.
  static llvm::Expected<Exclusions> create(ArrayRef<std::string> Globs);

  /// Why \p File is skipped; empty if it is not. Only the part of its path
  /// below \p Folder counts, so a folder that is named is never skipped.
  StringRef whySkipped(StringRef File, StringRef Folder);

  /// The same, apart from what git ignores.
  StringRef whyExcluded(StringRef File, StringRef Folder) const;

private:
  Exclusions() = default;
  bool matches(StringRef Path) const;
  const llvm::StringSet<> &ignoredIn(StringRef Folder);

  /// For one name in a path, and for a whole path.
  std::vector<llvm::GlobPattern> Names, Paths;
  std::string Here;
  llvm::StringMap<llvm::StringSet<>> Ignored;
};

} // namespace clang::nntidy::driver
