// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace dangling_pointer {
using torch::Tensor;
namespace nn = torch::nn;

inline float temporary(Tensor x) {
  // CHECK: :[[@LINE+3]]:33: warning: the result of data_ptr() is used after its tensor is gone; it will read freed memory [torch-tensor-dangling-pointer]
  // CHECK: :[[@LINE+2]]:50: note: the tensor is a temporary, which ends here
  // CHECK: :[[@LINE+2]]:10: note: it is used here, after that
  const float *values = (x * 2).data_ptr<float>();
  return values[0];
}
inline float fromDevice(const Tensor &scores) {
  // CHECK: :[[@LINE+3]]:38: warning: the result of data_ptr() is used after its tensor is gone; it will read freed memory whenever the tensor comes from another device [torch-tensor-dangling-pointer]
  // CHECK: :[[@LINE+2]]:55: note: the tensor is a temporary, which ends here
  // CHECK: :[[@LINE+2]]:10: note: it is used here, after that
  const float *values = scores.cpu().data_ptr<float>();
  return values[1];
}
inline Tensor replaced(Tensor x) {
  Tensor rays = x * 2;
  // CHECK: :[[@LINE+4]]:21: warning: the result of sizes() is used after 'rays' is gone; it will read freed memory [torch-tensor-dangling-pointer]
  // CHECK: :[[@LINE+4]]:8: note: the tensor is replaced here, or ends with its scope
  // CHECK: :[[@LINE+4]]:15: note: it is used here, after that
  // CHECK: :[[@LINE+1]]:28: note: unsafe fix: copy them
  auto shape = rays.sizes();
  rays = rays.exp().flatten();
  return rays.reshape(shape);
}
inline float scoped(Tensor x) {
  float *first = nullptr;
  {
    Tensor squares = x.square();
    // CHECK: :[[@LINE+3]]:21: warning: the result of data_ptr() is used after 'squares' is gone; it will read freed memory [torch-tensor-dangling-pointer]
    // CHECK: :[[@LINE-2]]:12: note: the tensor is replaced here, or ends with its scope
    // CHECK: :[[@LINE+3]]:10: note: it is used here, after that
    first = squares.data_ptr<float>();
  }
  return *first;
}
inline auto table(const Tensor &points) {
  Tensor products = points.mm(points.t());
  // CHECK: :[[@LINE+3]]:19: warning: the result of accessor() is used after 'products' is gone; it will read freed memory [torch-tensor-dangling-pointer]
  // CHECK: :[[@LINE-2]]:10: note: the tensor is replaced here, or ends with its scope
  // CHECK: :[[@LINE+5]]:10: note: it is used here, after that
  return products.accessor<float, 2>();
}
inline float returned() {
  auto between = table(torch::rand({4, 2}));
  return between[0][1];
}
inline Tensor oneOfTwo(Tensor given, bool draws) {
  Tensor rays = given;
  if (draws)
    rays = torch::rand({4, 3});
  // CHECK: :[[@LINE+4]]:21: warning: the result of sizes() is used after 'rays' is gone; it will read freed memory [torch-tensor-dangling-pointer]
  // CHECK: :[[@LINE+4]]:8: note: the tensor is replaced here, or ends with its scope
  // CHECK: :[[@LINE+4]]:15: note: it is used here, after that
  // CHECK: :[[@LINE+1]]:28: note: unsafe fix: copy them
  auto shape = rays.sizes();
  rays = rays.exp();
  return rays.reshape(shape);
}

// The rest must stay silent.

void keep(Tensor any);
inline float fine(Tensor x) {
  float sum = *(x * 2).data_ptr<float>();
  const float *row = x[0].data_ptr<float>();
  Tensor dense = torch::ones({4});
  const float *same = dense.contiguous().data_ptr<float>();
  Tensor first = x + 1, second = first, lent = x + 2;
  const float *shared = first.data_ptr<float>(), *kept = lent.data_ptr<float>();
  const auto shape = lent.sizes().vec();
  keep(lent);
  first = x + 3;
  lent = x + 4;
  return sum + row[0] + same[0] + shared[0] + kept[0] + shape[0] + second.numel();
}

inline float joined(Tensor x, bool wide) {
  Tensor table = x * 2;
  if (wide)
    table = torch::cat({table, x}, 1);
  auto cells = table.accessor<float, 2>();
  float sum = 0;
  for (int row = 0; row < 9; ++row) {
    sum += cells[row][0];
    if (wide)
      sum += cells[row][1];
  }
  return sum;
}

struct Reply {
  std::vector<float> copied, inserted;
};
inline std::shared_ptr<Reply> copiedOut(Tensor x) {
  Tensor scores = x.softmax(0);
  auto reply = std::make_shared<Reply>();
  std::copy(scores.data_ptr<float>(), scores.data_ptr<float>() + 4, reply->copied.begin());
  reply->inserted.assign(scores.data_ptr<float>(), scores.data_ptr<float>() + 4);
  return reply;
}
inline size_t rankBefore(Tensor x) {
  Tensor doubled = x * 2;
  const auto sizes = doubled.sizes();
  doubled = doubled + 1;
  return sizes.size();
}
} // namespace dangling_pointer
