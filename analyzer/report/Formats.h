// Output for programs.
#pragma once

#include "report/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

class Patch;

/// A unified diff, for `git apply` or `patch -p1`.
void printDiff(const Patch &Changes, llvm::raw_ostream &Out);

void printJson(const Report &Run, llvm::raw_ostream &Out);

/// The same, with a count for each check in place of the findings.
void printStatisticsAsJson(const Report &Run, llvm::raw_ostream &Out);

/// Workflow commands, which GitHub Actions shows beside the code. Paths are
/// relative to \p Root.
void printGitHub(const Report &Run, llvm::StringRef Root,
                 llvm::raw_ostream &Out);

struct Rule {
  llvm::StringRef Name, Summary, Why, Page;
};

/// SARIF 2.1.0. \p Rules hold every check that has a finding. Paths are
/// relative to \p Root.
void printSarif(const Report &Run, llvm::ArrayRef<Rule> Rules,
                llvm::StringRef Version, llvm::StringRef Root,
                llvm::raw_ostream &Out);

} // namespace clang::nntidy::report
