// Texts that stand in for the user's files: the one on standard input, and
// edits that are tried before they are written.
#pragma once

#include "report/Files.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>

namespace clang::nntidy::report {

/// By canonical path. Such a file need not exist.
using UnsavedFiles = std::map<std::string, std::string>;

/// From now on this process and its workers see \p Files in place of what is on
/// disk.
void setUnsavedFiles(UnsavedFiles Files);
const UnsavedFiles &unsavedFiles();
bool isUnsaved(const llvm::Twine &Path);

/// Makes \p File the one unsaved file.
void setStandardInput(FileText File);

/// Null if there is none. Its path is canonical.
const FileText *standardInput();

/// The way to read a source or a header outside a parse.
llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
readSource(const llvm::Twine &Path);

/// Its text, or "" if it cannot be read.
std::string textOf(const llvm::Twine &Path);

} // namespace clang::nntidy::report
