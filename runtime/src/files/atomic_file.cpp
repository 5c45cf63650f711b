#include "atomic_file.h"
#include "destination.h"
#include "input.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace nntidy::detail {
namespace {

namespace fs = std::filesystem;

template <typename Result> Result succeeded(Result result) {
  if (result < 0)
    refuse(std::strerror(errno), ".");
  return result;
}

struct Descriptor {
  Descriptor(const fs::path &path, int flags)
      : number(succeeded(::open(path.c_str(), flags | O_CLOEXEC, 0666))) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() { ::close(number); }

  int number;
};

/// Waits for other writers. False if one of them has renamed the file since.
bool lock_draft(const Descriptor &file, const fs::path &path) {
  // Some cluster file systems have no locks. One writer needs none.
  TEMP_FAILURE_RETRY(::flock(file.number, LOCK_EX));
  struct stat held{}, named{};
  succeeded(::fstat(file.number, &held));
  return ::stat(path.c_str(), &named) == 0 && named.st_ino == held.st_ino;
}

/// Whatever else has the draft's name is not a draft. Opening a pipe would wait
/// for a reader, too.
void check_draft(const fs::path &draft) {
  const fs::file_status status = fs::symlink_status(draft);
  if (fs::exists(status) && !fs::is_regular_file(status))
    refuse(
        "its draft needs the name '", draft.string(),
        "', which a link, a folder, a pipe or a device has. Move that away.");
}

void fill_draft(const Descriptor &file,
                const std::optional<struct stat> &replaced,
                const std::function<void(const Sink &)> &produce) {
  // Only a member may give a file to a group, and only root to another user.
  // Anyone else who may write the file becomes its owner.
  if (replaced) {
    std::ignore = ::fchown(file.number, -1, replaced->st_gid);
    // If this process is killed, the next must be able to open the draft.
    succeeded(::fchmod(file.number, (replaced->st_mode & ALLPERMS) | S_IWUSR));
  }
  succeeded(::ftruncate(file.number, 0));
  produce([&](std::string_view bytes) {
    while (!bytes.empty())
      bytes.remove_prefix(succeeded(TEMP_FAILURE_RETRY(
          ::write(file.number, bytes.data(), bytes.size()))));
  });
  if (replaced) {
    succeeded(::fchmod(file.number, replaced->st_mode & ALLPERMS));
    std::ignore = ::fchown(file.number, replaced->st_uid, -1);
  }
  succeeded(::fsync(file.number));
}

} // namespace

void replace_file(const fs::path &path,
                  const std::function<void(const Sink &)> &produce) {
  const Destination target = destination_of(path);
  const fs::path folder = target.file.parent_path();
  fs::create_directories(folder);

  // One name for every attempt, so that killed runs leave one draft at most.
  const fs::path draft =
      folder / ("." + target.file.filename().string() + ".partial");
  while (true) {
    check_draft(draft);
    const Descriptor file(draft, O_WRONLY | O_CREAT | O_NOFOLLOW);
    if (!lock_draft(file, draft))
      continue;
    try {
      fill_draft(file, target.status, produce);
      // A large file takes long enough for someone to protect the old one.
      fs::rename(draft, destination_of(target.file).file);
    } catch (...) {
      ::unlink(draft.c_str());
      throw;
    }
    break;
  }
  succeeded(::fsync(Descriptor(folder, O_RDONLY | O_DIRECTORY).number));
}

} // namespace nntidy::detail
