// The outcomes of a run's jobs, and the report that they make.
#pragma once

#include "driver/Job.h"

namespace clang::nntidy::driver {

struct Analysed {
  Job Work;
  /// Nothing for a job that crashed or hung, and `Failure` says so.
  std::optional<Outcome> Result;
  std::string Failure;
  /// The functions that are left to a program which this run does not parse.
  std::vector<Function> CalledElsewhere = {};
};

/// \p Run, which holds what planning found, with the outcomes added.
report::Report assemble(report::Report Run, ArrayRef<Analysed> All);

} // namespace clang::nntidy::driver
