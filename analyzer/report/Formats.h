// Output for programs.
#pragma once

#include "report/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

void printJson(const Report &Run, llvm::raw_ostream &Out);

/// Workflow commands, which GitHub Actions shows beside the code.
void printGitHub(const Report &Run, llvm::raw_ostream &Out);

struct Rule {
  llvm::StringRef Name, Summary, Page;
};

/// SARIF 2.1.0. \p Rules hold every check that has a finding.
void printSarif(const Report &Run, llvm::ArrayRef<Rule> Rules,
                llvm::StringRef Version, llvm::raw_ostream &Out);

} // namespace clang::nntidy::report
