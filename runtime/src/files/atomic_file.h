#pragma once

#include <filesystem>
#include <functional>

namespace nntidy::detail {

/// Takes the next bytes of a file.
using Sink = std::function<void(std::string_view)>;

/// Replaces `path` with what `produce` writes, or leaves it as it is, even if
/// the process is killed or the power fails. Creates its folder, follows
/// links, keeps its mode and owner, and refuses what `destination_of` does.
/// Writers of one path take turns.
void replace_file(const std::filesystem::path &path,
                  const std::function<void(const Sink &)> &produce);

} // namespace nntidy::detail
