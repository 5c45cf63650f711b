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
  /// For a program: its sources, which are parsed as one. `File` is then the
  /// last of them, and the flags, includes and checks are those of all.
  std::vector<Job> Members = {};
  /// `--single-file`: it learns nothing from other jobs.
  bool StandsAlone = false;
  /// False for a source that is read only as a part of a program.
  bool IsAskedFor = true;
  /// The command line names it, so its errors count even without LibTorch.
  bool IsNamed = false;
  /// Its place among the jobs of all shards.
  size_t Turn = 0;
  /// It is another shard's, and runs only to settle a finding in a shared file.
  bool IsWitness = false;

  ArrayRef<Job> sources() const {
    return Members.empty() ? ArrayRef(*this) : ArrayRef(Members);
  }
  MutableArrayRef<Job> sources() {
    return Members.empty() ? MutableArrayRef(*this) : MutableArrayRef(Members);
  }

  bool regenerates() const { return Reads && !Reads->Regenerates.empty(); }

  bool runsAll(CheckSet Wanted) const { return (Checks & Wanted) == Wanted; }
};

/// How the parse of one source went, with its headers.
struct Reading {
  /// The first few, with missing headers before the errors that they cause.
  std::vector<report::Message> Errors;
  /// Those of the compiler, which leaves out a `NOLINT` that is not valid.
  unsigned ErrorCount = 0;
  /// Each as the text of its first `#include`.
  std::vector<report::Message> MissingHeaders;
  /// It includes LibTorch, or has code that names it.
  bool UsesLibTorch = false;
  /// Why it does not mean in its program what it means alone, if it does not.
  std::string Misfit;

  template <typename Archive> void fields(Archive &A) {
    A(Errors, ErrorCount, MissingHeaders, UsesLibTorch, Misfit);
  }
};

/// A function, by where its definition is.
struct Function {
  std::string File;
  unsigned Line = 0;
  std::string Name;

  Hash place() const { return hashAll(File, Line, Name); }
  template <typename Archive> void fields(Archive &A) { A(File, Line, Name); }
};

struct Outcome {
  std::vector<report::Finding> Findings;
  /// One for each of the job's sources.
  std::vector<Reading> Readings;
  /// The project's files that the parse read.
  std::vector<std::string> Headers;
  std::string Payload;
  std::vector<report::Omission> Omissions;
  /// False if the parse stopped at a fatal error, or never began.
  bool WasAnalysed = false;
  /// For each finding that a caller could disprove: the functions in it that
  /// have none here.
  std::vector<std::vector<Function>> Uncalled;
  /// The places of the functions that have one.
  std::vector<Hash> Called;

  template <typename Archive> void fields(Archive &A) {
    A(Findings, Readings, Headers, Payload, Omissions, WasAnalysed, Uncalled,
      Called);
  }
};

} // namespace clang::nntidy::driver
