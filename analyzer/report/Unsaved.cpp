#include "report/Unsaved.h"

#include <filesystem>

namespace clang::nntidy::report {

static UnsavedFiles Unsaved;
static std::optional<FileText> Given;

/// Resolves links as far as the path exists.
static std::string resolved(const std::string &Path) {
  std::error_code Failure;
  const std::filesystem::path Real = std::filesystem::weakly_canonical(
      std::filesystem::absolute(Path, Failure), Failure);
  return Failure ? Path : Real.string();
}

void setUnsavedFiles(UnsavedFiles Files) { Unsaved = std::move(Files); }

const UnsavedFiles &unsavedFiles() { return Unsaved; }

bool isUnsaved(const llvm::Twine &Path) {
  return !Unsaved.empty() && Unsaved.contains(resolved(Path.str()));
}

void setStandardInput(FileText File) {
  Given = {resolved(File.Path), std::move(File.Contents)};
  Unsaved = {{Given->Path, Given->Contents}};
}

const FileText *standardInput() { return Given ? &*Given : nullptr; }

llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
readSource(const llvm::Twine &Path) {
  if (isUnsaved(Path))
    return llvm::MemoryBuffer::getMemBufferCopy(
        Unsaved.at(resolved(Path.str())), Path);
  return llvm::MemoryBuffer::getFile(Path);
}

std::string textOf(const llvm::Twine &Path) {
  const auto Buffer = readSource(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

} // namespace clang::nntidy::report
