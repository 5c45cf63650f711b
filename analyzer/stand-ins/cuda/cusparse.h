// Stands in for cuSPARSE, as far as LibTorch's headers name it.
#pragma once

enum cusparseStatus_t { CUSPARSE_STATUS_SUCCESS };
using cusparseHandle_t = struct cusparseContext *;
