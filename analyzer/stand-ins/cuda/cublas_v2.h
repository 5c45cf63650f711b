// Stands in for cuBLAS, as far as LibTorch's headers name it.
#pragma once

#include <cuda_runtime_api.h>

enum cublasStatus_t { CUBLAS_STATUS_SUCCESS };
using cublasHandle_t = struct cublasContext *;
