#include "destination.h"
#include "input.h"

#include <deque>
#include <fcntl.h>
#include <unistd.h>

namespace nntidy::detail {

namespace fs = std::filesystem;

fs::path follow_links(const fs::path &path) {
  // Linux's own limit.
  constexpr int most_links = 40;
  const fs::path whole = fs::absolute(path);
  std::deque<fs::path> ahead(whole.begin(), whole.end());
  fs::path reached;
  for (int links = 0; !ahead.empty();) {
    const fs::path name = std::move(ahead.front());
    ahead.pop_front();
    if (name == "..") {
      reached = reached.parent_path();
    } else if (name.empty() || name == ".") {
      continue;
    } else if (!fs::is_symlink(reached / name)) {
      reached /= name;
    } else if (++links > most_links) {
      refuse(std::strerror(ELOOP), ".");
    } else {
      const fs::path target = fs::read_symlink(reached / name);
      ahead.insert(ahead.begin(), target.begin(), target.end());
    }
  }
  return reached;
}

Destination destination_of(const fs::path &path) {
  // The kernel is asked first, since the text of a link such as /dev/stdout is
  // not always a path.
  struct stat status{};
  const bool exists = ::stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT)
    refuse(std::strerror(errno), ".");
  const fs::path name = path.filename();
  if (name.empty() || name == "." || name == ".." ||
      (exists && !S_ISREG(status.st_mode)))
    refuse("it is a folder, a pipe or a device. Name a file.");
  fs::path file = follow_links(path);
  // `new/../run.pt` reaches a file though the kernel finds no folder `new`.
  if (!exists && fs::exists(file))
    return destination_of(file);
  if (!exists)
    return {std::move(file), std::nullopt};
  if (!fs::exists(file))
    refuse("it leads to a file that has no name. Name a file.");
  // Root may write anything, so for root only the mode says what to keep.
  if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
    refuse("it is read-only. Make it writable, or name another file.");
  if (::faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) != 0)
    refuse("it is read-only to this user (", std::strerror(errno),
           "). Make it writable, or name another file.");
  return {std::move(file), status};
}

} // namespace nntidy::detail
