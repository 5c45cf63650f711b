// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace wrong_input {
using namespace torch;
namespace F = nn::functional;

inline Tensor raw(Tensor x, Tensor y) {
  nn::Linear model(4, 3);
  // CHECK: :[[@LINE+2]]:10: warning: this loss is given a layer's raw output, and expects log-probabilities; it will fall without bound, or learn the wrong thing [torch-loss-wrong-input]
  // CHECK: :[[@LINE-2]]:14: note: they are the output of this layer
  return nll_loss(model(x) / 2, y);
}
inline Tensor no_sigmoid(Tensor x, Tensor y) {
  nn::Linear model(4, 1);
  // CHECK: :[[@LINE+2]]:10: warning: this loss is given a layer's raw output, and expects probabilities; it will throw for a value outside 0 to 1 [torch-loss-wrong-input]
  // CHECK: :[[@LINE-2]]:14: note: they are the output of this layer
  return nn::BCELoss()(model(x).view({-1}), y);
}
inline Tensor at_half(Tensor x, Tensor y) {
  nn::Linear model(4, 1);
  auto logits = model(x);
  auto loss = F::binary_cross_entropy_with_logits(logits, y);
  // CHECK: :[[@LINE+3]]:25: warning: logits are compared with 0.5; that is a probability of 0.62, and one of 0.5 is a logit of 0 [torch-loss-wrong-input]
  // CHECK: :[[@LINE-4]]:14: note: they are the output of this layer
  // CHECK: :[[@LINE-3]]:15: note: this loss takes them for logits
  return loss + (logits > 0.5).sum();
}
inline Tensor over_the_batch(Tensor y) {
  auto scores = log_softmax(torch::randn({8, 3}), 0);
  // CHECK: :[[@LINE+2]]:10: warning: this loss is given scores that are normalized over the batch, and not over the classes; it will learn the wrong thing [torch-loss-wrong-input]
  // CHECK: :[[@LINE-2]]:17: note: the softmax is over the first axis here
  return nll_loss(scores, y);
}

// The rest must stay silent.

inline Tensor normalized(Tensor x, Tensor y) {
  return nll_loss(nn::Linear(4, 3)(x).log_softmax(1), y);
}
inline Tensor in_place(Tensor x, Tensor y) {
  auto p = nn::Linear(4, 1)(x);
  p.sigmoid_();
  return binary_cross_entropy(p, y);
}
inline Tensor at_zero(Tensor x, Tensor y) {
  auto logits = nn::Linear(4, 1)(x);
  return binary_cross_entropy_with_logits(logits, y) + (logits > 0).sum() +
         (logits.sigmoid() > 0.5).sum();
}
inline Tensor one_sample(Tensor y) { return nll_loss(torch::randn({3}).log_softmax(0), y); }
inline Tensor unknown(Tensor x, Tensor y) { return nll_loss(x, y); }
} // namespace wrong_input
