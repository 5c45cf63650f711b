// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace discarded_result {
using namespace torch;
namespace F = nn::functional;

inline void dropped(Tensor x, std::vector<Tensor> batch, bool half) {
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-discarded-result]
  x.detach();
  if (half)
    // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-discarded-result]
    batch[0].to(kHalf).contiguous();
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-discarded-result]
  clamp(x, 0, 1);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-discarded-result]
  x * 2;
}

// The rest must stay silent.

inline void meant(Tensor x, nn::Linear model) {
  model->to(kHalf);
  model(x);
  (void)x.cpu();
  x.clamp_(0, 1);
  x += 1;
  x[0] = 1;
  add_out(x, x, x);
  nn::init::xavier_uniform_(x);
  F::relu(x, F::ReLUFuncOptions(true));
  x.requires_grad_();
  try {
    x.view({7});
  } catch (const std::exception &) {
  }
}

} // namespace discarded_result
