// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace discarded_result {
using namespace torch;
namespace F = nn::functional;

inline void dropped(Tensor x, std::vector<Tensor> batch, bool half) {
  // CHECK: :[[@LINE+1]]:5: warning: the result of 'detach' is dropped; the tensor itself will not change [torch-tensor-discarded-result]
  x.detach();
  if (half)
    // CHECK: :[[@LINE+1]]:24: warning: the result of 'contiguous' is dropped; the tensor itself will not change [torch-tensor-discarded-result]
    batch[0].to(kHalf).contiguous();
  // CHECK: :[[@LINE+2]]:3: warning: the result of 'clamp' is dropped; the tensor itself will not change [torch-tensor-discarded-result]
  // CHECK: :[[@LINE+1]]:3: note: unsafe fix: assign the result
  clamp(x, 0, 1);
  // CHECK: :[[@LINE+1]]:5: warning: the result of 'operator*' is dropped; the tensor itself will not change [torch-tensor-discarded-result]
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
