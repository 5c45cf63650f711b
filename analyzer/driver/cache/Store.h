// The cache folder.
#pragma once

#include "driver/cache/Archive.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace clang::nntidy::driver {

/// Every file is written under another name and then renamed, so a reader sees
/// all of it or none, whatever happens to the writer. Any file may vanish at
/// any time.
class Store {
public:
  /// `$NNTIDY_CACHE_DIR`, or `nntidy` in the user's cache folder.
  static std::string defaultFolder();

  /// Creates the folder. Fails if it cannot be written to.
  static llvm::Expected<Store> open(StringRef Folder);

  StringRef folder() const { return Folder; }
  std::string pathOf(Hash Key, StringRef Extension) const;

  /// Nothing if the entry is missing or damaged.
  template <typename T>
  std::optional<T> read(Hash Key, StringRef Extension) const {
    const std::string Path = pathOf(Key, Extension);
    const auto Buffer = llvm::MemoryBuffer::getFile(Path);
    if (!Buffer)
      return std::nullopt;
    markUsed(Path);
    return deserialize<T>((*Buffer)->getBuffer());
  }

  /// False on a full disk and the like, which only costs time later.
  bool write(Hash Key, StringRef Extension, StringRef Bytes) const;

  /// Puts the file last in line for eviction.
  static void markUsed(const std::string &Path);

  /// Waits until no other process holds \p Key, and runs \p Work. The system
  /// releases the lock of a process that dies.
  void whileLocked(Hash Key, llvm::function_ref<void()> Work) const;

  /// Removes the files unused for longest until at most \p Limit bytes remain.
  void trim(uint64_t Limit) const;

private:
  explicit Store(std::string Folder) : Folder(std::move(Folder)) {}

  std::string Folder;
};

} // namespace clang::nntidy::driver
