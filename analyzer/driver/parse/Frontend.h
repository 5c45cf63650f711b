// Sets Clang up for one parse.
#pragma once

#include "driver/parse/Preamble.h"
#include "clang/Frontend/CompilerInstance.h"

namespace clang::nntidy::driver {

/// Null if the flags are not valid, which \p Diagnostics is told. \p Loaded may
/// be null. The syntax tree is never freed, since the worker ends with it.
std::unique_ptr<CompilerInstance>
createCompiler(Flags Command, StringRef File, const Preamble *Loaded,
               IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
               DiagnosticConsumer &Diagnostics);

} // namespace clang::nntidy::driver
