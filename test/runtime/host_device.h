// A second device for machines without a GPU. Its memory is the host's, and
// LibTorch treats it as any other accelerator.
#pragma once

#include <c10/core/Device.h>

#include <vector>

/// Sets the backend up on first use.
c10::Device host_device();

/// What the device has been asked to do. A test may reset it.
struct HostDeviceLog {
  /// Such as "record on side" or "wait on main".
  std::vector<std::string> calls;
  /// Reads of a value and blocking copies, which would stall a GPU's queue.
  int host_waits = 0;
  /// The device's time in milliseconds, and what a copy adds to it.
  double clock = 0, copy_time = 0;
  /// Streams taken from the pool, and current streams of a device with no index.
  int pool_streams = 0, unindexed_streams = 0;
  /// Calls of a foreach kernel with a factor of another dtype, which a GPU runs
  /// one tensor at a time.
  int slow_foreach_calls = 0;
  /// How often its generator's state was set.
  int reseeds = 0;
  /// While this is set, recording an event throws.
  bool broken = false;
};
HostDeviceLog &host_device_log();
