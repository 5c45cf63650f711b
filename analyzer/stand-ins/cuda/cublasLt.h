// Stands in for cuBLASLt, as far as LibTorch's headers name it.
#pragma once

using cublasLtHandle_t = struct cublasLtContext *;
