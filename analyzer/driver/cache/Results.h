// Remembers the outcome of each job, by everything that decides it.
#pragma once

#include "driver/Job.h"
#include "driver/cache/Preambles.h"

namespace clang::nntidy::driver {

/// An entry is named by nntidy's own program, the file's path, its flags and
/// its configuration. It holds the files that the parse read or looked for, and
/// the preamble that stood in for the rest.
class Results {
public:
  Results(const Store &Cache, Preambles &Headers, InputChecker &Checker,
          bool FullParse);

  std::optional<Outcome> find(const Job &Work);
  void add(const Job &Work, const Outcome &Result, std::vector<Input> Inputs,
           const Preamble *Loaded) const;

private:
  Hash keyOf(const Job &Work) const;

  const Store &Cache;
  Preambles &Headers;
  InputChecker &Checker;
  Hash Program;
};

} // namespace clang::nntidy::driver
