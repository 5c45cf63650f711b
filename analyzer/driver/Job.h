// One file to parse, and what comes of it.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/project/Configuration.h"
#include "driver/project/Flags.h"
#include "driver/project/Includes.h"
#include "report/Finding.h"

namespace clang::nntidy::facts {
class Unit;
} // namespace clang::nntidy::facts

namespace clang::nntidy::driver {

/// Learns something from a parse, in place of the checks.
struct Reader {
  /// Tells its results from those of other readers in the cache.
  std::string Name;
  /// Runs in a worker, and returns the outcome's payload.
  std::function<std::string(facts::Unit &)> Read;
  /// For the generator: the name of the header that it writes. The file is then
  /// parsed alone, without `.clang-tidy` and without generated code.
  std::string Regenerates = {};
};

struct Job {
  std::string File;
  Flags Command;
  Includes Reaches;
  tidy::ClangTidyOptions Options;
  CheckSet Checks;
  /// If not empty, the file is parsed only for the sake of these headers.
  std::vector<std::string> OnBehalfOf;
  const Reader *Reads = nullptr;
  /// If not null, the parse sees these, and the cache takes no part.
  const Drafts *Unsaved = nullptr;

  bool regenerates() const { return Reads && !Reads->Regenerates.empty(); }

  bool runsAll(CheckSet Wanted) const { return (Checks & Wanted) == Wanted; }
};

struct Outcome {
  std::vector<report::Finding> Findings;
  /// The first few, with missing headers before the errors that they cause.
  std::vector<report::Message> Errors;
  /// Those of the compiler, which leaves out a `NOLINT` that is not valid.
  unsigned ErrorCount = 0;
  /// Each as the text of its first `#include`.
  std::vector<report::Message> MissingHeaders;
  /// The project's headers that the parse read.
  std::vector<std::string> Headers;
  std::string Payload;
  std::vector<report::Omission> Omissions;
  /// False if the parse stopped at a fatal error, or never began.
  bool WasAnalysed = false;

  template <typename Archive> void fields(Archive &A) {
    A(Findings, Errors, ErrorCount, MissingHeaders, Headers, Payload, Omissions,
      WasAnalysed);
  }
};

} // namespace clang::nntidy::driver
