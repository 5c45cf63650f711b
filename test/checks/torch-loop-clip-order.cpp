// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace clip_order {
using namespace torch;
namespace F = nn::functional;

// CHECK: :[[@LINE+3]]:38: warning: gradients are clipped before backward(); the update will use them unclipped [torch-loop-clip-order]
// CHECK: :[[@LINE+5]]:5: note: reached through this call
// CHECK: :[[@LINE+7]]:15: note: there are none since this clearing
inline void clip(nn::Linear model) { nn::utils::clip_grad_norm_(model->parameters(), 1); }
inline void in_helper(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  for (int i = 0; i < 9; ++i) {
    clip(model);
    model(x).sum().backward();
    optimizer.step();
    optimizer.zero_grad();
  }
}
inline void after(nn::Linear model, optim::SGD &optimizer, Tensor loss) {
  loss.backward();
  optimizer.step();
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped after step(); the update will use them unclipped [torch-loop-clip-order]
  // CHECK: :[[@LINE-2]]:13: note: this step has already used them
  // CHECK: :[[@LINE-3]]:3: note: unsafe fix: clip just before the step
  nn::utils::clip_grad_value_(model->parameters(), 1);
}

// The rest must stay silent.

inline void two_models(nn::Linear a, nn::Linear b, Tensor x) {
  optim::SGD first(a->parameters(), 0.1), second(b->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    first.zero_grad();
    second.zero_grad();
    b(a(x)).sum().backward();
    first.step();
    nn::utils::clip_grad_norm_(b->parameters(), 1);
    second.step();
    std::cout << nn::utils::clip_grad_norm_(a->parameters(), INFINITY);
  }
}
inline void accumulates(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    nn::utils::clip_grad_norm_(model->parameters(), 1);
    if (i % 3 == 0) {
      optimizer.step();
      optimizer.zero_grad();
    }
  }
}

struct Scaler {
  Tensor inverse = torch::ones({1}), overflow = torch::zeros({1});
  void unscale(optim::Optimizer &optimizer) {
    for (Tensor &each : optimizer.param_groups()[0].params())
      _amp_foreach_non_finite_check_and_unscale_({each.grad()}, overflow, inverse);
  }
  void step(optim::Optimizer &optimizer, bool unscaled) {
    if (!unscaled)
      unscale(optimizer);
    optimizer.step();
  }
};
inline void stillScaled(nn::Linear model, optim::SGD &optimizer, Scaler &scaler, Tensor loss) {
  loss.backward();
  // CHECK: :[[@LINE+2]]:3: warning: gradients are clipped before they are unscaled; the update will be smaller by the scaler's factor [torch-loop-clip-order]
  // CHECK: :[[@LINE+2]]:10: note: they are unscaled only in this call
  nn::utils::clip_grad_norm_(model->parameters(), 1.0);
  scaler.step(optimizer, false);
}
inline void unscaledFirst(nn::Linear model, optim::SGD &optimizer, Scaler &scaler, Tensor loss) {
  loss.backward();
  scaler.unscale(optimizer);
  nn::utils::clip_grad_norm_(model->parameters(), 1.0);
  scaler.step(optimizer, true);
}
} // namespace clip_order
