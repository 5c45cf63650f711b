// Stands in for cuSOLVER, as far as LibTorch's headers name it.
#pragma once

#include <cusolver_common.h>

using cusolverDnHandle_t = struct cusolverDnContext *;
