// Turns the fixes of a run into changes to files.
#pragma once

#include "report/Finding.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <map>

namespace clang::nntidy::report {

/// The findings of \p Run whose fixes can be made together. A fix that overlaps
/// an earlier one is left out.
std::vector<const Finding *> fixableTogether(const Report &Run, bool Unsafe);

/// \p Text from \p Begin to \p End, with \p Edits made. They are in order.
std::string edited(llvm::StringRef Text, size_t Begin, size_t End,
                   llvm::ArrayRef<Edit> Edits);

/// Changes that are not yet written.
class Patch {
public:
  struct File {
    std::string Before, After;
    /// From the one to the other: in order, and apart from each other.
    std::vector<Edit> Edits;
    bool IsNew = false;
  };

  /// Adds fixes that were made for the files as this patch leaves them. Fails
  /// if a file is no longer as it was analysed.
  llvm::Error add(llvm::ArrayRef<const Finding *> Fixed);

  /// The same for edits that are apart from each other.
  llvm::Error add(llvm::ArrayRef<Edit> Changes);

  /// Gives a file, which need not exist, other contents.
  void put(const std::string &Path, std::string Contents);

  /// Changes no file unless all can be written.
  llvm::Error write() const;

  const std::map<std::string, File> &files() const { return Files; }

private:
  std::map<std::string, File> Files;
};

} // namespace clang::nntidy::report
