// Runs Clang's driver on a command line, in any supported LLVM.
#pragma once

#include "clang/Frontend/CompilerInvocation.h"

namespace clang::nntidy::driver {

/// The driver looks for headers and compilers in \p Files. Null if it finds
/// nothing to compile.
std::unique_ptr<CompilerInvocation>
invocationFor(ArrayRef<std::string> Words,
              const IntrusiveRefCntPtr<llvm::vfs::FileSystem> &Files,
              DiagnosticConsumer &Diagnostics);

} // namespace clang::nntidy::driver
