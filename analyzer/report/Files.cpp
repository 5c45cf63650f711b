#include "report/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

namespace fs = llvm::sys::fs;

llvm::Error writeAtomically(llvm::StringRef Path, llvm::StringRef Contents) {
  llvm::SmallString<256> Target;
  if (fs::real_path(Path, Target))
    Target = Path;
  if (llvm::sys::path::has_parent_path(Target))
    if (const std::error_code Failure =
            fs::create_directories(llvm::sys::path::parent_path(Target)))
      return llvm::createFileError(Path, Failure);
  llvm::Expected<fs::TempFile> New =
      fs::TempFile::create(Target + ".%%%%%%.tmp");
  if (!New)
    return llvm::createFileError(Path, New.takeError());
  llvm::raw_fd_ostream Out(New->FD, /*shouldClose=*/false);
  (Out << Contents).flush();
  std::error_code Failure = Out.error();
  Out.clear_error();
  if (const llvm::ErrorOr<fs::perms> Mode = fs::getPermissions(Target);
      Mode && !Failure)
    Failure = fs::setPermissions(New->FD, *Mode);
  if (Failure)
    return llvm::joinErrors(llvm::createFileError(Path, Failure),
                            New->discard());
  if (llvm::Error NotKept = New->keep(Target))
    return llvm::createFileError(Path, std::move(NotKept));
  return llvm::Error::success();
}

} // namespace clang::nntidy::report
