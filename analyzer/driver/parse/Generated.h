// Hides generated headers from the parse that regenerates them.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace clang::nntidy::driver {

/// \p Files, in which headers named \p Output and those that nntidy wrote are
/// empty. One that is out of date may not compile. Another tool's `.gen.h`
/// stays as it is.
IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withoutGeneratedCode(IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
                     std::string Output);

} // namespace clang::nntidy::driver
