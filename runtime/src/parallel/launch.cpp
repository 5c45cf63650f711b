#include "launch.h"

#include <c10/util/Exception.h>

#include <charconv>

namespace nntidy::detail {
namespace {

std::optional<std::string> variable(const char *name) {
  const char *text = std::getenv(name);
  return text && *text ? std::optional<std::string>(text) : std::nullopt;
}

std::string needed_variable(const char *name) {
  const auto text = variable(name);
  TORCH_CHECK(text, name,
              " is not set. Several processes need RANK, WORLD_SIZE, "
              "MASTER_ADDR and MASTER_PORT, which `torchrun --no-python` "
              "sets; a single one needs none of them.");
  return *text;
}

int64_t number_variable(const char *name, int64_t least, int64_t most) {
  const std::string text = needed_variable(name);
  const char *const last = text.data() + text.size();
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), last, number);
  TORCH_CHECK(error == std::errc() && end == last && number >= least &&
                  number <= most,
              name, " must be a number from ", least, " to ", most,
              ", and is '", text, "'.");
  return number;
}

} // namespace

Launch read_launch() {
  constexpr int64_t most_ranks = 65536;
  Launch launch;
  if (!variable("RANK") && !variable("WORLD_SIZE"))
    return launch;
  launch.size = number_variable("WORLD_SIZE", 1, most_ranks);
  launch.rank = number_variable("RANK", 0, launch.size - 1);
  if (launch.size == 1)
    return launch;
  launch.local_rank = variable("LOCAL_RANK")
                          ? number_variable("LOCAL_RANK", 0, launch.size - 1)
                          : launch.rank;
  launch.host = needed_variable("MASTER_ADDR");
  launch.port = number_variable("MASTER_PORT", 1, UINT16_MAX);
  launch.agent_listens = variable("TORCHELASTIC_USE_AGENT_STORE") == "True";
  launch.interface = variable("GLOO_SOCKET_IFNAME");
  launch.one_machine = launch.host == "127.0.0.1" ||
                       variable("LOCAL_WORLD_SIZE") == variable("WORLD_SIZE");
  return launch;
}

bool launched_with_others() {
  return variable("WORLD_SIZE").value_or("1") != "1";
}

} // namespace nntidy::detail
