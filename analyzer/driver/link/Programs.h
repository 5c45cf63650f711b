// Turns the jobs of single sources into those of the programs that hold them.
#pragma once

#include "driver/link/Symbols.h"
#include "driver/project/Exclusions.h"
#include "driver/project/Project.h"

namespace clang::nntidy::driver {

/// The one job that parses all of \p Sources, or the only one of them.
Job jointJob(std::vector<Job> Sources);

class Programs {
public:
  /// A source that cannot join its program is recorded in \p Run.
  Programs(Project &Files, Exclusions &Skipped, report::Report &Run)
      : Files(Files), Skipped(Skipped), Run(Run) {}

  /// The programs that hold one of the jobs in \p Asked, and those of several
  /// sources that read one of the \p Headers. They may take any other source of
  /// the projects that those lie in.
  std::vector<Job> around(std::vector<Job> Asked,
                          ArrayRef<std::string> Headers);

  /// Whether a program that was not chosen reads \p Uncalled, and names it in a
  /// file that \p Here did not read. A source that is skipped counts too.
  bool mayCall(const Function &Uncalled, const Outcome &Here);

  /// The programs that were not chosen, and read one of the \p Wanted files.
  std::vector<Job> othersThatRead(const llvm::StringSet<> &Wanted) const;

private:
  std::set<std::string> filesOf(ArrayRef<size_t> List) const;
  const Symbols &symbolsOf(const std::string &File);
  bool isCalledBySkipped(StringRef Name, const Outcome &Here);
  void addNeighbours(ArrayRef<std::string> Places);
  std::vector<Hash> targetsOf(const Job &Source);
  void emit(std::vector<Job> Sources, std::vector<Job> &Into);

  Project &Files;
  Exclusions &Skipped;
  report::Report &Run;
  /// Every source that may be in a program, in the order of their paths.
  std::vector<Job> All;
  /// The programs that were not chosen, as positions in `All`.
  std::vector<std::vector<size_t>> Others;
  /// The sources that are skipped, and those of them that use each name.
  std::vector<std::string> Unread;
  llvm::StringMap<std::vector<Job>> Naming;
  llvm::StringMap<Symbols> Known;
  /// The folders whose `CMakeLists.txt` was read, and the lists in those that
  /// name each source.
  llvm::StringSet<> Described;
  llvm::StringMap<std::vector<Hash>> Listed;
};

/// What to record of \p File, which is left out of its program.
report::Omission leftAlone(const std::string &File, const Twine &Why);

} // namespace clang::nntidy::driver
