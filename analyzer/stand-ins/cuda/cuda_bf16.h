// Stands in for CUDA's bfloat16 types.
#pragma once

struct __nv_bfloat16 {
  __nv_bfloat16() = default;
  __nv_bfloat16(float);
  operator float() const;
  unsigned short bits;
};
struct __nv_bfloat162 {
  __nv_bfloat16 x, y;
};
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
