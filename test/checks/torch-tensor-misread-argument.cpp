// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <cfloat>
#include <torch/torch.h>

namespace misread_argument {
using torch::Tensor;
namespace nn = torch::nn;

// CHECK: :[[@LINE+4]]:42: warning: the only argument of norm() is the order, and no dimension; the result will be one number for the whole tensor [torch-tensor-misread-argument]
// CHECK: :[[@LINE+3]]:47: note: unsafe fix: pass the order 2 first
// CHECK: :[[@LINE+2]]:54: warning: the only argument of norm() is the order, and no dimension; the result will be one number for the whole tensor [torch-tensor-misread-argument]
// CHECK: :[[@LINE+1]]:69: note: unsafe fix: pass the order 2 first
inline Tensor norms(Tensor x) { return x.norm({1}) + torch::norm(x, {0}); }
// CHECK: :[[@LINE+1]]:55: warning: 'ones_like' ignores the values of its argument; the arithmetic inside it will have no effect [torch-tensor-misread-argument]
inline Tensor capped(Tensor x) { return torch::min(x, torch::ones_like(x * 0.01)); }
// CHECK: :[[@LINE+1]]:43: warning: this permute() lists the axes in their present order; it will change nothing [torch-tensor-misread-argument]
inline Tensor merged(Tensor x) { return x.permute({0, 1, 2}); }
inline Tensor attend(Tensor scores, Tensor mask) {
  // CHECK: :[[@LINE+2]]:19: warning: the min() of a floating type is just above zero; what is masked will still have weight [torch-tensor-misread-argument]
  // CHECK: :[[@LINE+1]]:65: note: unsafe fix: use lowest()
  scores = scores.masked_fill(mask, std::numeric_limits<float>::min());
  return torch::softmax(scores, -1);
}
inline Tensor pick(Tensor scores, Tensor mask) {
  // CHECK: :[[@LINE+1]]:10: warning: the min() of a floating type is just above zero; what is masked will still have weight [torch-tensor-misread-argument]
  scores.masked_fill_(mask, FLT_MIN);
  return scores.argmax(1);
}
struct Choice {
  Tensor log_p;
  explicit Choice(Tensor logits) { log_p = logits - logits.logsumexp(-1, true); }
  Tensor entropy() const {
    const double floor = std::numeric_limits<double>::min();
    // CHECK: :[[@LINE+1]]:14: warning: the min() of a floating type is just above zero; each log-probability will become that [torch-tensor-misread-argument]
    return -(torch::clamp(log_p, floor) * log_p.exp()).sum(-1);
  }
};

// The rest must stay silent.

inline Tensor orders(Tensor x) { return x.norm(1) + x.norm(2, {1}) + x.norm(); }
inline Tensor shaped(Tensor rows, Tensor columns) { return torch::zeros_like(rows + columns) + torch::ones_like(rows * 1.0); }
inline Tensor swapped(Tensor x) { return x.permute({0, 2, 1}); }
inline Tensor logarithm(Tensor x) { return x.softmax(1).clamp_min(std::numeric_limits<float>::min()).log(); }
inline Tensor reused(Tensor x) {
  auto p = x.log_softmax(1);
  p = p.exp();
  return p.clamp_min(std::numeric_limits<float>::min()).log();
}
inline Tensor weights(Tensor w, Tensor mask) {
  w = w.masked_fill(mask, std::numeric_limits<float>::min());
  return w / w.sum();
}
inline Tensor integers(Tensor x, Tensor mask) { return x.masked_fill(mask, std::numeric_limits<int>::min()).argmax(); }
} // namespace misread_argument
