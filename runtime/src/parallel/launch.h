#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace nntidy::detail {

/// What `torchrun`'s environment variables say.
struct Launch {
  int64_t rank = 0, size = 1, local_rank = 0;
  /// Where the ranks meet.
  std::string host;
  uint16_t port = 0;
  /// `torchrun` listens there itself, and not rank 0.
  bool agent_listens = false;
  /// The network interface that the user named for Gloo.
  std::optional<std::string> interface;
  bool one_machine = true;
};

/// Throws if the variables are there, and are incomplete or wrong.
Launch read_launch();

/// Whether `WORLD_SIZE` says that this process has peers.
bool launched_with_others();

} // namespace nntidy::detail
