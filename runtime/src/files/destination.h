// Which file a write to a path reaches, and whether it may be replaced.
#pragma once

#include <filesystem>
#include <optional>
#include <sys/stat.h>

namespace nntidy::detail {

/// The absolute path that `path` leads to. Unlike `weakly_canonical`, it also
/// follows a link to something that does not exist yet.
std::filesystem::path follow_links(const std::filesystem::path &path);

struct Destination {
  /// It has no links in it.
  std::filesystem::path file;
  /// Nothing if the file does not exist yet.
  std::optional<struct stat> status;
};

/// Refuses a folder, a pipe, a device and a read-only file. A rename would
/// replace the last three, since it asks only for the folder's permission.
Destination destination_of(const std::filesystem::path &path);

} // namespace nntidy::detail
