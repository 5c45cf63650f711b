// Turns the fixes of a run into changes to files.
#pragma once

#include "report/Finding.h"
#include "llvm/Support/Error.h"
#include <map>

namespace clang::nntidy::report {

struct Patch {
  struct File {
    std::string Before;
    /// In order, and apart from each other.
    std::vector<Edit> Edits;
  };

  std::map<std::string, File> Files;
  unsigned Fixes = 0;
};

/// Leaves out a fix that overlaps an earlier one. Fails if a file is no longer
/// as it was analysed.
llvm::Expected<Patch> planFixes(const Report &Run, bool Unsafe);

/// Changes no file unless all can be written.
llvm::Error applyPatch(const Patch &Changes);

/// As a unified diff, for `git apply` or `patch -p1`.
void printPatch(const Patch &Changes, llvm::raw_ostream &Out);

} // namespace clang::nntidy::report
