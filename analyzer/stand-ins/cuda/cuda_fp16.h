// Stands in for CUDA's half-precision types.
#pragma once

struct __half {
  __half() = default;
  __half(float);
  operator float() const;
  unsigned short bits;
};
struct __half2 {
  __half x, y;
};
using half = __half;
using half2 = __half2;
__half __float2half(float);
float __half2float(__half);
