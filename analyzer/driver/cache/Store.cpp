#include "driver/cache/Store.h"

#include "driver/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;

std::string Store::defaultFolder() {
  if (const char *Chosen = std::getenv("NNTIDY_CACHE_DIR"); Chosen && *Chosen)
    return Chosen;
  SmallString<256> Folder;
  llvm::sys::path::cache_directory(Folder);
  llvm::sys::path::append(Folder, "nntidy");
  return std::string(Folder);
}

llvm::Expected<Store> Store::open(StringRef Folder) {
  std::error_code Failure = fs::create_directories(Folder);
  if (!Failure && !fs::is_directory(Folder))
    Failure = std::make_error_code(std::errc::not_a_directory);
  if (!Failure)
    Failure = fs::access(Folder, fs::AccessMode::Write);
  if (Failure)
    return llvm::createFileError(Folder, Failure);
  return Store(canonical(Folder));
}

std::string Store::pathOf(Hash Key, StringRef Extension) const {
  // pruneCache() touches only files with this prefix, so a folder that holds
  // anything else is safe to use.
  return Folder + "/llvmcache-" + llvm::utohexstr(Key, /*LowerCase=*/true, 16) +
         Extension.str();
}

bool Store::write(Hash Key, StringRef Extension, StringRef Bytes) const {
  return !llvm::errorToBool(llvm::writeToOutput(
      pathOf(Key, Extension), [&](raw_ostream &Out) -> llvm::Error {
        auto &File = static_cast<llvm::raw_fd_ostream &>(Out);
        File << Bytes;
        File.flush();
        const std::error_code Failure = File.error();
        File.clear_error();
        return llvm::errorCodeToError(Failure);
      }));
}

void Store::markUsed(const std::string &Path) {
  const timespec Times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  ::utimensat(AT_FDCWD, Path.c_str(), Times, 0);
}

void Store::whileLocked(Hash Key, llvm::function_ref<void()> Work) const {
  // Without the lock the work may be done twice, which is still correct.
  const int Lock =
      ::open(pathOf(Key, ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (Lock >= 0)
    ::flock(Lock, LOCK_EX);
  Work();
  if (Lock >= 0)
    ::close(Lock);
}

void Store::trim(uint64_t Limit) const {
  llvm::CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::days(30);
  Policy.MaxSizeBytes = Limit;
  Policy.MaxSizeFiles = 20'000;
  llvm::pruneCache(Folder, Policy);
}

} // namespace clang::nntidy::driver
