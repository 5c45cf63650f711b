// From paths to a report.
#pragma once

#include "driver/Job.h"
#include "report/Baseline.h"
#include "report/Patch.h"
#include "clang/Basic/LLVM.h"
#include "llvm/Support/Error.h"
#include <chrono>
#include <functional>

namespace clang::nntidy::driver {

struct CheckOptions {
  /// Files and folders.
  std::vector<std::string> Paths;
  /// Globs for what to skip in folders.
  std::vector<std::string> Excluded;
  /// `-p`, or empty to search for a database.
  std::string Database;
  /// What follows `--`.
  std::optional<std::vector<std::string>> Flags;
  std::string Checks;
  /// Empty for the default folder.
  std::string CacheFolder;
  bool UseCache = true;
  uint64_t CacheLimit = 0;
  bool FullParse = false;
  /// Each source is analysed alone, and not in its programs.
  bool SingleFile = true;
  /// A named file is skipped, as one in a folder is, if it does not use
  /// LibTorch.
  bool SkipsUnrelated = false;
  /// A file that is analysed in part does not fail the run.
  bool AllowsPartial = false;
  /// Code for an older standard is parsed as C++20, which the runtime needs.
  bool NeedsCpp20 = false;
  /// Which part of the work to do, counting from 0, and how many there are.
  unsigned Shard = 0, Shards = 1;
  bool Verbose = false;
  unsigned Parallel = 1;
  /// For each file.
  std::chrono::seconds Timeout{};
  /// Told what the run is doing, in a line that replaces the last.
  std::function<void(StringRef)> Progress;
  /// Told of what does not change the findings, but the user should know.
  std::function<void(const Twine &)> Remark;
};

/// Fails when the call or the configuration is wrong. What goes wrong with a
/// single file is in the report.
llvm::Expected<report::Report> check(const CheckOptions &Options);

struct FixOptions {
  bool Unsafe = false;
  /// Findings that are neither fixed nor reported. May be null.
  const report::Baseline *Accepted = nullptr;
};

struct Mended {
  /// Of the files as they are, and as the changes would leave them.
  report::Report Before, After;
  report::Patch Changes;
};

/// The same, and tries the fixes on copies in memory. It writes nothing.
llvm::Expected<Mended> mend(const CheckOptions &Options,
                            const FixOptions &Fixing);

/// Like check(), with \p Reads in place of the checks. \p Receive gets the
/// outcome of each parse.
llvm::Expected<report::Report>
read(const CheckOptions &Options, const Reader &Reads,
     llvm::function_ref<void(const Job &, const Outcome &)> Receive);

} // namespace clang::nntidy::driver
