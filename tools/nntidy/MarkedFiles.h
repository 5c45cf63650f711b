// Which files `nntidy gen` works on.
#pragma once

#include "driver/Check.h"

namespace clang::nntidy {

struct MarkedFile {
  std::string Path;
  /// Its text was searched for a mark, so the parse may yet find none.
  bool WasSearched = false;
  /// The search found generated code in its classes.
  bool HasInlineCode = false;
};

/// The files that \p Options names, and those in its folders that seem to have
/// a marked class. For a hook, named files are searched too.
llvm::Expected<std::vector<MarkedFile>>
markedFiles(const driver::CheckOptions &Options);

} // namespace clang::nntidy
