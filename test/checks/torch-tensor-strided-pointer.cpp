// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <cstring>
#include <torch/torch.h>

namespace strided_pointer {
using torch::Tensor;
namespace nn = torch::nn;

inline void pixels(float *out) {
  Tensor image = torch::rand({3, 4, 5}).permute({1, 2, 0}).mul(255).clone();
  // CHECK: :[[@LINE+3]]:26: warning: this memory is read as dense, and the tensor has its axes in another order; the values will be scrambled [torch-tensor-strided-pointer]
  // CHECK: :[[@LINE-2]]:41: note: the tensor gets that layout here, and no contiguous() follows
  // CHECK: :[[@LINE+1]]:3: note: the memory is read here
  std::memcpy(out, image.data_ptr<float>(), 60 * sizeof(float));
}
inline float column() {
  Tensor table = torch::rand({4, 6});
  Tensor second = table.select(1, 1);
  // CHECK: :[[@LINE+3]]:32: warning: this memory is read as dense, and the tensor skips or repeats elements; it will give other values [torch-tensor-strided-pointer]
  // CHECK: :[[@LINE-2]]:25: note: the tensor gets that layout here, and no contiguous() follows
  // CHECK: :[[@LINE+4]]:12: note: the memory is read here
  const float *values = second.data_ptr<float>();
  float sum = 0;
  for (int i = 0; i < 4; ++i)
    sum += values[i];
  return sum;
}

// The rest must stay silent.

inline float fine(Tensor given, float *out) {
  Tensor planes = torch::rand({3, 4, 5});
  Tensor turned = planes.permute({1, 2, 0}), dense = turned.contiguous();
  Tensor back = turned.permute({2, 0, 1}), row = planes[1];
  std::memcpy(out, dense.data_ptr<float>(), 8);
  std::memcpy(out, back.data_ptr<float>(), 8);
  std::memcpy(out, row.data_ptr<float>(), 8);
  std::memcpy(out, given.data_ptr<float>(), 8);
  return turned.data_ptr<float>()[0] + turned.accessor<float, 3>()[1][1][1];
}
inline float byStrides() {
  Tensor turned = torch::rand({4, 6}).t();
  return turned.data_ptr<float>()[turned.stride(0) + turned.stride(1)];
}
} // namespace strided_pointer
