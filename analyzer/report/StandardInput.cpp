#include "report/StandardInput.h"

#include <filesystem>

namespace clang::nntidy::report {

static std::optional<FileText> Given;

/// Resolves links as far as the path exists.
static std::string resolved(const std::string &Path) {
  std::error_code Failure;
  const std::filesystem::path Real = std::filesystem::weakly_canonical(
      std::filesystem::absolute(Path, Failure), Failure);
  return Failure ? Path : Real.string();
}

void setStandardInput(FileText File) {
  Given = {resolved(File.Path), std::move(File.Contents)};
}

const FileText *standardInput() { return Given ? &*Given : nullptr; }

bool isStandardInput(const llvm::Twine &Path) {
  return Given && resolved(Path.str()) == Given->Path;
}

llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
readSource(const llvm::Twine &Path) {
  if (isStandardInput(Path))
    return llvm::MemoryBuffer::getMemBufferCopy(standardInput()->Contents,
                                                Path);
  return llvm::MemoryBuffer::getFile(Path);
}

} // namespace clang::nntidy::report
