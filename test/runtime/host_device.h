// A second device for machines without a GPU. Its memory is the host's, and
// LibTorch treats it as any other accelerator.
#pragma once

#include <c10/core/Device.h>

/// Sets the backend up on first use.
c10::Device host_device();
