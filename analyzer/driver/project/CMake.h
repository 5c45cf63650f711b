// What can be read from a CMake project without running it.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <string>
#include <vector>

namespace clang::nntidy::driver {

struct CMakeCommand {
  /// In lower case.
  std::string Name;
  /// Without their quotes. Variables are not expanded.
  std::vector<std::string> Words;
};

/// The commands of the `CMakeLists.txt` in \p Folder, if it has one.
std::vector<CMakeCommand> cmakeCommandsIn(StringRef Folder,
                                          llvm::vfs::FileSystem &Files);

/// The header that the template \p Path becomes, as `config.h` for
/// `config.h.in`. Empty if it is no template.
StringRef headerMadeFrom(StringRef Path);

/// \p Files, in which a header's template reads as `configure_file` would
/// write it. Variables have the defaults that `option` and `set` give them in
/// the folders above, and are otherwise off, or 0.
IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withConfiguredHeaders(IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files);

} // namespace clang::nntidy::driver
