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
};
HostDeviceLog &host_device_log();
