// Parses one file or program, and runs the checks on it.
#pragma once

#include "driver/Job.h"
#include "driver/parse/Preamble.h"

namespace clang::nntidy::driver {

struct Analysis {
  Outcome Result;
  std::vector<Input> Inputs;
  /// The preamble that the result rests on, if any.
  const Preamble *Loaded = nullptr;
};

/// With \p FullParse every function body is read, as a compiler would.
/// Otherwise those of libraries are skipped, and \p Loaded stands in for its
/// headers. When it turns out to change what the file means, or may be the
/// cause of an error, the file is parsed again without it.
Analysis analyse(const Job &Work, bool FullParse, const Preamble *Loaded,
                 StringRef CacheFolder);

} // namespace clang::nntidy::driver
