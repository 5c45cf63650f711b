// The findings that a project has accepted for now.
#pragma once

#include "report/Finding.h"
#include "llvm/Support/Error.h"
#include <set>

namespace clang::nntidy::report {

/// The code of the line that \p At points into, without spaces and comment, and
/// the offset in that.
std::pair<std::string, int64_t> placeInCode(const Message &At);

/// A finding is known by its check, its file, the code of its line and its
/// place in that code. So it stays known when lines move, the code is indented
/// anew or a message is reworded.
class Baseline {
public:
  /// \p Path is canonical. With \p MayBeAbsent, no file is an empty baseline.
  static llvm::Expected<Baseline> read(const std::string &Path,
                                       bool MayBeAbsent);

  /// Takes the known findings out of \p Run, each as often as it is listed.
  void filter(Report &Run) const;

  /// Accepts all of \p Run. Entries stay for files that exist and that it did
  /// not read.
  llvm::Error update(const Report &Run);

private:
  struct Entry {
    std::string File, Check, Code;
    int64_t Column = 0;

    auto operator<=>(const Entry &) const = default;
  };

  explicit Baseline(std::string Path) : Path(std::move(Path)) {}
  std::string relative(const std::string &File) const;
  Entry entryFor(const Finding &Found) const;

  std::string Path;
  std::multiset<Entry> Entries;
};

} // namespace clang::nntidy::report
