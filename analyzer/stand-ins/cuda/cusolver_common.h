// Stands in for cuSOLVER, as far as LibTorch's headers name it.
#pragma once

enum cusolverStatus_t { CUSOLVER_STATUS_SUCCESS };
