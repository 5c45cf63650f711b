// What a parse saw of the file system, and whether that still holds.
#pragma once

#include "driver/cache/Archive.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <ctime>

namespace clang::nntidy::driver {

struct Input {
  /// A header that was looked for and not found is an input too: were it to
  /// appear, it would shadow the one that was used.
  enum class Seen : uint8_t { Absent, Present, Read };

  std::string Path;
  Seen How = Seen::Absent;
  Hash Content = 0;
  /// A hash of the file's size, identity and times, which spares reading it
  /// again. Zero if the file was so new that an edit might not change them.
  Hash Stamp = 0;

  template <typename Archive> void fields(Archive &A) {
    A(Path, How, Content, Stamp);
  }
};

/// One stamp for files and folders, which need not exist. Nothing if one was
/// changed so shortly before \p Since, or after it, that a stamp proves
/// nothing.
std::optional<Hash> stampOfAll(ArrayRef<std::string> Paths, std::time_t Since);

/// Texts that stand in for files, by canonical path. Neither such a file nor
/// its folder need exist.
using Drafts = llvm::StringMap<StringRef>;

/// Those that the whole process sees.
Drafts currentDrafts();

/// The real file system, which notes all that is asked of it.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  /// Files in \p Exempt, the cache, are passed through and not noted.
  explicit RecordingFileSystem(std::string Exempt,
                               const Drafts *Unsaved = nullptr);

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine &Path) override;
  bool exists(const Twine &Path) override {
    return static_cast<bool>(status(Path));
  }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override;

  std::vector<Input> inputs() const;

private:
  bool isExempt(StringRef Path) const;
  const StringRef *draftOf(const Twine &Path) const;
  llvm::ErrorOr<llvm::vfs::Status> statusWithDrafts(const Twine &Path);
  void note(Input Seen);

  std::string Exempt;
  const Drafts *Unsaved;
  llvm::StringMap<Input> Noted;
};

/// A file whose contents are \p Buffer, and whose status is otherwise \p
/// Status.
std::unique_ptr<llvm::vfs::File>
fileInMemory(const llvm::vfs::Status &Status,
             std::unique_ptr<llvm::MemoryBuffer> Buffer);

/// Looks at each file once, however many results depend on it.
class InputChecker {
public:
  bool areCurrent(ArrayRef<Input> Inputs);

private:
  struct State {
    bool Exists = false;
    Hash Stamp = 0;
    std::optional<Hash> Content;
  };

  llvm::StringMap<State> Known;
};

} // namespace clang::nntidy::driver
