// Which of the user's files a parse read, and what went wrong in each. A header
// is read once for a whole program, so its troubles are shared out at the end.
#pragma once

#include "driver/Job.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/SetVector.h"
#include <deque>

namespace clang::nntidy::driver {

report::Message messageAt(const SourceManager &Sources, SourceLocation Location,
                          std::string Text);

class FileLog {
public:
  explicit FileLog(const Job &Work) : Work(Work) {}

  /// Lets the parse go on past a missing header, which Clang takes to be fatal.
  std::unique_ptr<PPCallbacks> watch(const SourceManager &Sources);

  /// \p Sources is null for an error about no place. One in a library is put
  /// down to the file that is being read.
  void addError(const SourceManager *Sources, SourceLocation Location,
                StringRef Text);
  /// A `NOLINTBEGIN` without its end, or an option that is not valid.
  void addMisuse(report::Message Said);

  bool lacksHeaders() const { return LacksHeaders; }

  /// Whether a header that is missing could have set a macro for the file.
  bool mayLackMacros(const FileEntry *Read) const;

  /// Fills in the headers and readings of \p Result, whose omissions are there.
  void finish(Outcome &Result) const;

private:
  class Watcher;

  struct File {
    std::string Path;
    llvm::SmallSetVector<const File *, 4> Includes = {};
    unsigned ErrorCount = 0;
    bool IsRead = false, IncludesLibTorch = false, NamesLibTorch = false;
    /// It lacks a header, or was read after one of its source's was missed.
    bool MayLackMacros = false;
  };

  struct Trouble {
    enum { Error, Missing, Misuse } Kind;
    /// Null if it concerns every source.
    const File *In;
    report::Message Said;
  };

  File &fileFor(FileEntryRef Entry);
  Reading readingOf(const Job &Source, const Outcome &Result) const;

  const Job &Work;
  std::deque<File> Files;
  llvm::DenseMap<const FileEntry *, File *> ByEntry;
  llvm::StringMap<File *> ByPath;
  std::vector<Trouble> Troubles;
  /// The innermost of the user's files that is open, or was last.
  File *Current = nullptr;
  bool LacksHeaders = false;
};

} // namespace clang::nntidy::driver
