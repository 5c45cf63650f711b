#include "driver/Repository.h"

#include "driver/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

/// A submodule's `.git` is a file that points into its superproject's.
static bool isSubmodule(const Twine &Git) {
  const auto Pointer = llvm::MemoryBuffer::getFile(Git);
  return Pointer && (*Pointer)->getBuffer().contains("/modules/");
}

std::string repositoryRootOf(StringRef Path) {
  const std::string Start = canonical(Path);
  std::string Root = canonical(".");
  for (StringRef Up = Start; !Up.empty(); Up = llvm::sys::path::parent_path(Up))
    if (llvm::sys::fs::exists(Up + "/.git")) {
      Root = Up;
      if (!isSubmodule(Up + "/.git"))
        break;
    }
  return Root;
}

} // namespace clang::nntidy::driver
