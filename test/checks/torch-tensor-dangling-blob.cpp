// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace dangling_blob {
using namespace torch;
namespace F = nn::functional;

// CHECK: :[[@LINE+2]]:57: warning: this tensor borrows the memory of 'values' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
// CHECK: :[[@LINE+3]]:22: note: the memory is freed at the end of this variable's scope
inline Tensor wrap(std::vector<float> &values) { return torch::from_blob(values.data(), {2}); }
inline Tensor through_helper() {
  std::vector<float> values(2);
  return wrap(values);
}
struct Reader {
  Tensor last;
  void read() {
    float values[2] = {1, 2};
    // CHECK: :[[@LINE+3]]:12: warning: this tensor borrows the memory of 'values' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
    // CHECK: :[[@LINE-2]]:11: note: the memory is freed at the end of this variable's scope
    // CHECK: :[[@LINE+1]]:41: note: unsafe fix: copy the values
    last = torch::from_blob(values, {2}).unsqueeze(0);
  }
};
inline Tensor rows(int count) {
  std::vector<Tensor> all;
  for (int i = 0; i < count; ++i) {
    std::vector<float> row(2, i);
    const auto *start = row.data();
    // CHECK: :[[@LINE+4]]:19: warning: this tensor borrows the memory of 'row' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
    // CHECK: :[[@LINE-3]]:24: note: the memory is freed at the end of this variable's scope
    // CHECK: :[[@LINE+4]]:10: note: the tensor is used here, after that
    // CHECK: :[[@LINE+1]]:68: note: unsafe fix: copy the values
    all.push_back(torch::from_blob(const_cast<float *>(start), {2}));
  }
  return stack(all);
}
inline Tensor labels(std::vector<int64_t> &given) {
  // CHECK: :[[@LINE+1]]:10: warning: from_blob() is given 'long' data and no dtype; it will read the bytes as float [torch-tensor-dangling-blob]
  return torch::from_blob(given.data(), {2}, kCPU);
}

// The rest must stay silent.

inline Tensor alive(std::vector<float> &given, char *bytes, std::vector<std::vector<float>> &owner) {
  static float table[2];
  std::vector<float> local(2), moved(2);
  Tensor outer;
  {
    std::array<float, 2> inner{};
    outer = torch::from_blob(inner.data(), {2});
    std::cout << outer;
  }
  auto kept = torch::from_blob(moved.data(), {2});
  owner.push_back(std::move(moved));
  if (given.empty())
    return torch::from_blob(local.data(), {2, 2}).t().contiguous();
  return given.size() > 2 ? torch::from_blob(table, {2}) : given.size() > 1 ? kept
                                                                            : torch::from_blob(bytes, {2});
}

// Other owners, and memory of another type.

inline torch::Tensor deleted() {
  float *values = new float[4]();
  // CHECK: :[[@LINE+3]]:24: warning: this tensor borrows memory and outlives it; it will read freed memory [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE+3]]:3: note: the memory is freed here
  // CHECK: :[[@LINE+3]]:15: note: the tensor is used here, after that
  torch::Tensor view = torch::from_blob(values, {4});
  delete[] values;
  return view + 1;
}
inline torch::Tensor lastOwner() {
  auto values = std::make_shared<std::vector<float>>(4);
  // CHECK: :[[@LINE+3]]:10: warning: this tensor borrows the memory of 'values' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE-2]]:8: note: the memory's last owner is replaced here, or ends with its scope
  // CHECK: :[[@LINE+1]]:47: note: unsafe fix: copy the values
  return torch::from_blob(values->data(), {4});
}
inline torch::Tensor onlyOnGpu() {
  const torch::Device device = torch::cuda::is_available() ? torch::kCUDA : torch::kCPU;
  std::vector<float> values(4);
  // CHECK: :[[@LINE+4]]:10: warning: this tensor borrows the memory of 'values' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE-2]]:22: note: the memory is freed at the end of this variable's scope
  // CHECK: :[[@LINE+2]]:47: note: this copies only if the dtype or the device changes
  // CHECK: :[[@LINE+1]]:46: note: unsafe fix: copy the values
  return torch::from_blob(values.data(), {4}).to(device);
}
inline torch::Tensor otherDtype(std::vector<double> &values) {
  // CHECK: :[[@LINE+1]]:10: warning: from_blob() is given float64 data, and takes it for float32; it converts nothing, so the values will be wrong [torch-tensor-dangling-blob]
  return torch::from_blob(values.data(), {4}, torch::kFloat).clone();
}
inline torch::Tensor nested(std::vector<std::vector<float>> &rows) {
  // CHECK: :[[@LINE+1]]:10: warning: from_blob() is given elements of type 'vector', which only point to their numbers; it will read the pointers as values [torch-tensor-dangling-blob]
  return torch::from_blob(rows.data(), {2, 2}).clone();
}
inline torch::Tensor convertedOrLeaked() {
  std::vector<float> values(4);
  return torch::from_blob(values.data(), {4}).to(torch::kDouble) + torch::from_blob(new float[4](), {4});
}
inline torch::Tensor throughFreeData() {
  std::vector<float> values(4);
  // CHECK: :[[@LINE+3]]:10: warning: this tensor borrows the memory of 'values' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE-2]]:22: note: the memory is freed at the end of this variable's scope
  // CHECK: :[[@LINE+1]]:50: note: unsafe fix: copy the values
  return torch::from_blob(std::data(values), {4});
}
inline torch::Tensor fromList(std::initializer_list<float> list) {
  // CHECK: :[[@LINE+3]]:10: warning: this tensor borrows the memory of 'list' and outlives it; it will read freed memory [torch-tensor-dangling-blob]
  // CHECK: :[[@LINE-2]]:60: note: this stands for a temporary, which ends with the caller's statement
  // CHECK: :[[@LINE+6]]:15: note: the tensor is used here, after that
  return torch::from_blob(const_cast<float *>(std::data(list)), {2});
}
inline float listInOneStatement() { return fromList({1, 2}).sum().item<float>(); }
inline float listKept() {
  const torch::Tensor kept = fromList({1, 2});
  return kept.sum().item<float>();
}

inline torch::Tensor byStrides() {
  std::vector<float> values(6);
  return torch::from_blob(values.data(), {3, 2}, {1, 3}).contiguous();
}
} // namespace dangling_blob
