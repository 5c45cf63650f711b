// Turns the paths on the command line into jobs.
#pragma once

#include "driver/Analysed.h"
#include "driver/Check.h"
#include "driver/link/Programs.h"

namespace clang::nntidy::driver {

/// Plans in rounds, because only a parse shows for certain which headers a
/// source reads. Sources come first, in their programs. Then come the headers
/// that none of them read, each parsed alone.
class Planner {
public:
  /// What cannot be planned, and what is skipped, is recorded in \p Run.
  Planner(Project &Files, Exclusions &Skipped, report::Report &Run,
          const CheckOptions &Options)
      : Files(Files), Skipped(Skipped), Run(Run), Options(Options),
        Linked(Files, Skipped, Run) {}

  llvm::Expected<std::vector<Job>> start(ArrayRef<std::string> Paths);

  /// Records that \p Done was parsed and read \p Headers.
  void cover(const Job &Done, ArrayRef<std::string> Headers);

  /// The next round; empty when every file is accounted for.
  std::vector<Job> next();

  /// The jobs of other shards that read a file with one of the findings in \p
  /// All. They may disprove it, or be the ones to report it. For \p Fixing,
  /// also the programs that were not asked for and read a file with a fix.
  std::vector<Job> witnessesFor(ArrayRef<Analysed> All, bool Fixing);

  /// Those of the functions without a caller in \p Result that a program which
  /// was not asked for seems to call.
  std::vector<Function> calledElsewhere(const Outcome &Result);

private:
  struct Target {
    std::string File;
    /// The command line names it, so it is parsed even without LibTorch.
    bool Named;
    bool Settled = false;
    /// For a header: the checks that its own configuration turns on.
    CheckSet Checks = {};
  };

  llvm::Error collect(const std::string &Path);
  void add(Target New, StringRef WhySkipped);
  /// Settles a target that needs no parse. Its jobs may still link others.
  std::vector<Job> jobsFor(Target &Wanted);
  /// A bad configuration or command costs only the files that it is for.
  void giveUp(Target &Wanted, llvm::Error Cause);
  llvm::Expected<ArrayRef<Job>> jobsOfBystander(const std::string &Source);
  std::vector<std::string> definersOf(const std::string &Header, Tree &Whole);
  llvm::Error addSourcesFor(const Target &Header, std::vector<Job> &Jobs);
  void excludeHeadersOf(const Job &Source);
  void keepShard(std::vector<Job> &Jobs);

  Project &Files;
  Exclusions &Skipped;
  report::Report &Run;
  const CheckOptions &Options;
  Programs Linked;
  /// The jobs of the other shards.
  std::vector<Job> Foreign;
  /// By canonical path.
  std::map<std::string, Target> Targets;
  /// Why each file is excluded; empty for a header that is not.
  std::map<std::string, StringRef> Excluded;
  /// The sources in each project that are not targets themselves.
  std::map<const Tree *, std::vector<std::string>> Bystanders;
  llvm::StringMap<std::vector<Job>> BystanderJobs;
  /// The classes whose constructors each file defines.
  llvm::StringMap<llvm::StringSet<>> Constructors;
};

} // namespace clang::nntidy::driver
