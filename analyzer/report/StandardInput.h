// The text on standard input, which stands in for one of the user's files.
#pragma once

#include "report/Files.h"
#include "llvm/Support/MemoryBuffer.h"

namespace clang::nntidy::report {

/// From now on this process and its workers see \p File, whose path need not
/// exist, in place of what is on disk.
void setStandardInput(FileText File);

/// Null if there is none. Its path is canonical.
const FileText *standardInput();

bool isStandardInput(const llvm::Twine &Path);

/// The way to read a source or a header outside a parse.
llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
readSource(const llvm::Twine &Path);

} // namespace clang::nntidy::report
