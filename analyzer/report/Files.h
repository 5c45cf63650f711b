// Changes the user's files.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace clang::nntidy::report {

struct FileText {
  std::string Path, Contents;
};

/// Writes every file or none, and makes the folders that it needs. A file keeps
/// its mode and owner, and one that is read-only is refused. A link is
/// followed, and a pipe or a device is written into.
llvm::Error writeFiles(llvm::ArrayRef<FileText> Files);

} // namespace clang::nntidy::report
