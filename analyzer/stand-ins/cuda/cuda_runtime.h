// A part of the stand-in for the CUDA Toolkit.
#pragma once

#include <cuda_runtime_api.h>
