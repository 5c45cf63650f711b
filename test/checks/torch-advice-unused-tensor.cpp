// RUN: exits 1 nntidy check --checks=torch-advice-unused-tensor %s -- | %diagnostics

#include <torch/torch.h>

namespace unused_tensor {
using torch::Tensor;
namespace nn = torch::nn;

inline Tensor score(Tensor query, Tensor keys) {
  // CHECK: :[[@LINE+1]]:8: warning: tensor 'columns' is computed and never read; another may be used in its place [torch-advice-unused-tensor]
  auto columns = keys.t();
  // CHECK: :[[@LINE+1]]:16: warning: tensor 'scaled' is computed and never read; another may be used in its place [torch-advice-unused-tensor]
  const Tensor scaled = query / 8;
  return query.mm(keys);
}

// The rest must stay silent.

inline float meant(Tensor x, nn::Linear layer) {
  [[maybe_unused]] auto marked = x + 1;
  auto cast = x + 2;
  (void)cast;
  auto [values, places] = x.max(0);
  auto warm = layer(x);
  auto owner = x;
  auto view = x.flatten();
  return *x.data_ptr<float>();
}
} // namespace unused_tensor
