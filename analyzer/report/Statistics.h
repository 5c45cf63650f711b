// Counts the findings of each check.
#pragma once

#include "report/Finding.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

struct Tally {
  llvm::StringRef Check;
  unsigned Findings = 0, SafeFixes = 0, UnsafeFixes = 0;
};

/// The check with the most findings comes first.
std::vector<Tally> statisticsOf(const Report &Run);

void printStatistics(const Report &Run, llvm::raw_ostream &Out);

} // namespace clang::nntidy::report
