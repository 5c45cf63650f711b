// torchrun's store outlives a restart, with all its keys, and its agents do not
// agree on how many restarts there have been. So rank 0 numbers each meeting,
// and tells that number to whoever asks with a token that is new.
#ifdef USE_C10D_GLOO

#include "meeting.h"

#include <c10/core/GeneratorImpl.h>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include <numeric>
#include <thread>

namespace nntidy::detail {
namespace {

using MeetingStore = c10::intrusive_ptr<c10d::Store>;

/// It stays open, since a rank may come to its next group before rank 0 has
/// left this one.
MeetingStore shared_store(const Launch &launch, std::chrono::seconds timeout) {
  static const MeetingStore store = [&] {
    c10d::TCPStoreOptions options;
    options.port = launch.port;
    options.isServer = launch.rank == 0 && !launch.agent_listens;
    options.timeout = timeout;
    return c10::make_intrusive<c10d::TCPStore>(launch.host, options);
  }();
  return c10::make_intrusive<c10d::PrefixStore>("nntidy", store);
}

std::string host_meeting(c10d::Store &store, int64_t size,
                         std::chrono::seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  std::string meeting = std::to_string(store.add("meetings", 1));
  std::vector<int64_t> missing(size - 1);
  std::iota(missing.begin(), missing.end(), 1);
  const auto has_come = [&](int64_t rank) {
    if (const std::string key = c10::str("token ", rank); store.check({key}))
      store.compareSet("answer " + store.get_to_str(key), "", meeting);
    return store.check({c10::str(meeting, "/rank ", rank)});
  };
  for (std::erase_if(missing, has_come); !missing.empty();
       std::erase_if(missing, has_come)) {
    TORCH_CHECK(std::chrono::steady_clock::now() < deadline, "After ",
                timeout.count(), " s there is no sign of rank ",
                c10::Join(", ", missing), ".");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return meeting;
}

std::string join_meeting(c10d::Store &store, int64_t rank,
                         std::chrono::seconds timeout) {
  const std::string token =
      std::to_string(c10::detail::getNonDeterministicRandom());
  store.set(c10::str("token ", rank), token);
  try {
    store.wait({"answer " + token}, timeout);
  } catch (const c10::DistStoreError &) {
    TORCH_CHECK(false, "After ", timeout.count(),
                " s rank 0 has not answered. "
                "It has not started, or another process has this rank too.");
  }
  std::string meeting = store.get_to_str("answer " + token);
  TORCH_CHECK(store.add(c10::str(meeting, "/rank ", rank), 1) == 1,
              "Another process has this rank too.");
  return meeting;
}

} // namespace

c10::intrusive_ptr<c10d::Store> meet(const Launch &launch,
                                     std::chrono::seconds timeout) {
  const MeetingStore store = shared_store(launch, timeout);
  store->setTimeout(timeout);
  return c10::make_intrusive<c10d::PrefixStore>(
      launch.rank == 0 ? host_meeting(*store, launch.size, timeout)
                       : join_meeting(*store, launch.rank, timeout),
      store);
}

} // namespace nntidy::detail

#endif
