// Reads CUDA sources as plain C++.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace clang::nntidy::driver {

/// \p Source with CUDA's qualifiers, launch configurations and the bodies of
/// device functions turned into spaces, so every position stays where it was.
/// The host code that remains needs no CUDA support in Clang, and shares the
/// preamble of the C++ files.
std::string hostCodeOf(StringRef Source);

/// \p Files, with `hostCodeOf` applied to each CUDA file.
IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withoutDeviceCode(IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files);

} // namespace clang::nntidy::driver
