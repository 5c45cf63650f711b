#include "driver/cache/Inputs.h"

#include "driver/Paths.h"
#include "report/Unsaved.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace clang::nntidy::driver {

namespace vfs = llvm::vfs;

/// Includes the time of the last change of status, which no tool can set back.
static Hash stampOf(const struct stat &Status) {
  // It runs for each of LibTorch's headers, where hashAll() would allocate.
  const auto Pack = [](auto... Each) {
    return std::array{static_cast<uint64_t>(Each)...};
  };
  const std::array Fields = Pack(Status.st_dev, Status.st_ino, Status.st_size,
                                 Status.st_mtim.tv_sec, Status.st_mtim.tv_nsec,
                                 Status.st_ctim.tv_sec, Status.st_ctim.tv_nsec);
  return hashOf({reinterpret_cast<const char *>(Fields.data()), sizeof Fields});
}

/// Some file systems keep times in steps of two seconds, so until then another
/// change may leave the stamp as it is.
static bool isSettled(const struct stat &Status, std::time_t Now) {
  return Status.st_ctim.tv_sec + 2 < Now;
}

std::optional<Hash> stampOfAll(ArrayRef<std::string> Paths, std::time_t Since) {
  std::vector<Hash> Stamps;
  for (const std::string &Path : Paths) {
    struct stat Status = {};
    const bool Exists = ::stat(Path.c_str(), &Status) == 0;
    if (Exists && !isSettled(Status, Since))
      return std::nullopt;
    Stamps.push_back(Exists ? stampOf(Status) : 0);
  }
  return hashAll(Stamps);
}

namespace {

class MemoryFile : public vfs::File {
public:
  MemoryFile(const vfs::Status &Status,
             std::unique_ptr<llvm::MemoryBuffer> Buffer)
      : Status(vfs::Status::copyWithNewSize(Status, Buffer->getBufferSize())),
        Buffer(std::move(Buffer)) {}

  llvm::ErrorOr<vfs::Status> status() override { return Status; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const Twine &, int64_t, bool, bool) override {
    if (!Buffer)
      return std::make_error_code(std::errc::bad_file_descriptor);
    return std::move(Buffer);
  }

private:
  vfs::Status Status;
  std::unique_ptr<llvm::MemoryBuffer> Buffer;
};

} // namespace

std::unique_ptr<vfs::File>
fileInMemory(const vfs::Status &Status,
             std::unique_ptr<llvm::MemoryBuffer> Buffer) {
  return std::make_unique<MemoryFile>(Status, std::move(Buffer));
}

RecordingFileSystem::RecordingFileSystem(std::string Exempt,
                                         const Drafts *Unsaved)
    : ProxyFileSystem(vfs::getRealFileSystem()), Exempt(std::move(Exempt)),
      Unsaved(Unsaved) {}

const StringRef *RecordingFileSystem::draftOf(const Twine &Path) const {
  if (!Unsaved)
    return nullptr;
  const auto Found = Unsaved->find(canonical(Path));
  return Found == Unsaved->end() ? nullptr : &Found->second;
}

bool RecordingFileSystem::isExempt(StringRef Path) const {
  return !Exempt.empty() && Path.consume_front(Exempt) &&
         Path.starts_with("/llvmcache-");
}

void RecordingFileSystem::note(Input Seen) {
  if (isExempt(Seen.Path))
    return;
  const auto [Entry, IsNew] = Noted.try_emplace(Seen.Path, Seen);
  if (Entry->second.How == Input::Seen::Present &&
      Seen.How == Input::Seen::Read)
    Entry->second = std::move(Seen);
}

llvm::ErrorOr<vfs::Status>
RecordingFileSystem::statusWithDrafts(const Twine &Path) {
  llvm::ErrorOr<vfs::Status> Status = ProxyFileSystem::status(Path);
  if (!Unsaved)
    return Status;
  // Clang tells files apart by their IDs, so each path must keep its own.
  const std::string Real = canonical(Path);
  const auto Imagined = [&](llvm::sys::fs::file_type Type) {
    return vfs::Status(Path, {UINT64_MAX, hashOf(Real)}, {}, 0, 0, 0, Type,
                       llvm::sys::fs::all_read);
  };
  if (const auto Draft = Unsaved->find(Real); Draft != Unsaved->end())
    return vfs::Status::copyWithNewSize(
        Status ? *Status : Imagined(llvm::sys::fs::file_type::regular_file),
        Draft->second.size());
  if (!Status && llvm::any_of(Unsaved->keys(), [&](StringRef File) {
        return isWithin(File, Real);
      }))
    return Imagined(llvm::sys::fs::file_type::directory_file);
  return Status;
}

llvm::ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine &Path) {
  llvm::ErrorOr<vfs::Status> Status = statusWithDrafts(Path);
  if (!Status || !Status->isDirectory())
    note({Path.str(), Status ? Input::Seen::Present : Input::Seen::Absent});
  return Status;
}

llvm::ErrorOr<std::unique_ptr<vfs::File>>
RecordingFileSystem::openFileForRead(const Twine &Path) {
  std::string Name = Path.str();
  if (const StringRef *Draft = draftOf(Name))
    return fileInMemory(*statusWithDrafts(Name),
                        llvm::MemoryBuffer::getMemBufferCopy(*Draft, Name));
  struct stat Before = {};
  const bool Exists = ::stat(Name.c_str(), &Before) == 0;
  llvm::ErrorOr<std::unique_ptr<vfs::File>> File =
      ProxyFileSystem::openFileForRead(Name);
  if (isExempt(Name) || (Exists && S_ISDIR(Before.st_mode)))
    return File;
  // A file that cannot be read is noted as absent, which never stays current.
  if (!File) {
    note({std::move(Name), Input::Seen::Absent});
    return File;
  }
  // The hash must be of the very bytes that are parsed, so they are copied.
  const llvm::ErrorOr<vfs::Status> Status = (*File)->status();
  auto Buffer = (*File)->getBuffer(Name, -1, /*RequiresNullTerminator=*/true,
                                   /*IsVolatile=*/true);
  if (!Status || !Buffer) {
    note({std::move(Name), Input::Seen::Absent});
    return Status ? Buffer.getError() : Status.getError();
  }
  const bool Settled = Exists && isSettled(Before, std::time(nullptr));
  note({std::move(Name), Input::Seen::Read, hashOf((*Buffer)->getBuffer()),
        Settled ? stampOf(Before) : 0});
  return fileInMemory(*Status, std::move(*Buffer));
}

std::vector<Input> RecordingFileSystem::inputs() const {
  std::vector<Input> All;
  for (const auto &Entry : Noted)
    All.push_back(Entry.second);
  llvm::sort(All, [](const Input &A, const Input &B) {
    return StringRef(A.Path).rsplit('/') < StringRef(B.Path).rsplit('/');
  });
  return All;
}

namespace {

/// Looks at files by their names in an open folder, which spares neighbours the
/// walk down to it.
class Neighbours {
public:
  Neighbours() = default;
  Neighbours(const Neighbours &) = delete;
  ~Neighbours() { ::close(Folder); }

  bool stat(const std::string &Path, struct stat &Status) {
    const StringRef Start = StringRef(Path).take_front(Path.rfind('/') + 1);
    if (std::exchange(Last, Start) != Start) {
      ::close(std::exchange(Folder, -1));
    } else if (Folder < 0) {
      Folder = ::open(Start.str().c_str(), O_PATH | O_CLOEXEC);
    }
    return (Folder < 0
                ? ::stat(Path.c_str(), &Status)
                : ::fstatat(Folder, &Path[Start.size()], &Status, 0)) == 0;
  }

private:
  StringRef Last;
  int Folder = -1;
};

} // namespace

bool InputChecker::areCurrent(ArrayRef<Input> Inputs) {
  Neighbours Disk;
  return llvm::all_of(Inputs, [&](const Input &Each) {
    const auto [Entry, IsNew] = Known.try_emplace(Each.Path);
    State &Now = Entry->second;
    if (struct stat Status = {}; IsNew && Disk.stat(Each.Path, Status)) {
      Now.Exists = true;
      Now.Stamp = stampOf(Status);
      // Reading a pipe would block.
      if (!S_ISREG(Status.st_mode))
        Now.Content = 0;
    }
    if (Each.How != Input::Seen::Read || !Now.Exists)
      return Now.Exists == (Each.How != Input::Seen::Absent);
    if (Each.Stamp == Now.Stamp)
      return true;
    if (!Now.Content) {
      const auto Buffer = llvm::MemoryBuffer::getFile(Each.Path);
      Now.Content = Buffer ? hashOf((*Buffer)->getBuffer()) : 0;
    }
    return Each.Content == *Now.Content;
  });
}

Drafts currentDrafts() {
  Drafts All;
  for (const auto &[Path, Text] : report::unsavedFiles())
    All[Path] = Text;
  return All;
}

} // namespace clang::nntidy::driver
