#include "atomic_file.h"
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

void fill_draft(const Descriptor &file,
                const std::function<void(const Sink &)> &produce) {
  succeeded(::ftruncate(file.number, 0));
  produce([&](std::string_view bytes) {
    while (!bytes.empty())
      bytes.remove_prefix(succeeded(TEMP_FAILURE_RETRY(
          ::write(file.number, bytes.data(), bytes.size()))));
  });
  succeeded(::fsync(file.number));
}

} // namespace

void replace_file(const fs::path &path,
                  const std::function<void(const Sink &)> &produce) {
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  const fs::file_status before = fs::status(target);
  if (!target.has_filename() ||
      (fs::exists(before) && !fs::is_regular_file(before)))
    refuse("it is a folder, a pipe or a device. Name a file.");
  const fs::path folder = target.parent_path();
  fs::create_directories(folder);

  // One name for every attempt, so that killed runs leave one draft at most.
  const fs::path draft =
      folder / ("." + target.filename().string() + ".partial");
  while (true) {
    const Descriptor file(draft, O_WRONLY | O_CREAT | O_NOFOLLOW);
    if (!lock_draft(file, draft))
      continue;
    try {
      if (fs::exists(before))
        fs::permissions(draft, before.permissions() | fs::perms::owner_write);
      fill_draft(file, produce);
      fs::rename(draft, target);
    } catch (...) {
      ::unlink(draft.c_str());
      throw;
    }
    break;
  }
  succeeded(::fsync(Descriptor(folder, O_RDONLY | O_DIRECTORY).number));
}

} // namespace nntidy::detail
