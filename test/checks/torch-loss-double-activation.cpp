// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace double_activation {
using namespace torch;
namespace F = nn::functional;

struct NetImpl : nn::Module {
  nn::Sequential head = register_module("head", nn::Sequential(nn::Linear(2, 2)));
  NetImpl() { head->push_back(nn::Softmax(1)); }
  Tensor forward(Tensor x) { return head->forward(x).view({-1, 2}); }
};
TORCH_MODULE(Net);
inline Tensor twice(Net model, Tensor x, Tensor y, nn::CrossEntropyLoss criterion) {
  // CHECK: :[[@LINE+2]]:15: warning: this loss is given probabilities, and expects logits or log-probabilities; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE-6]]:31: note: softmax is applied here
  auto loss = criterion(model(x), y);
  // CHECK: :[[@LINE+2]]:11: warning: this loss is given probabilities, and expects logits or log-probabilities; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE+1]]:20: note: softmax is applied here
  loss += nll_loss(F::softmax(x, 1), y);
  nn::Sequential last(nn::Linear(2, 2), nn::Functional(torch::sigmoid));
  // CHECK: :[[@LINE+2]]:11: warning: this loss is given probabilities, and expects logits; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE-2]]:41: note: sigmoid is applied here
  loss += nn::BCEWithLogitsLoss()(last->forward(x), y);
  // CHECK: :[[@LINE+2]]:17: warning: this loss is given probabilities, and expects logits; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE+1]]:55: note: sigmoid is applied here
  return loss + F::binary_cross_entropy_with_logits(x.sigmoid().squeeze(), y);
}

// The rest must stay silent.

Tensor cross_entropy(Tensor probabilities, Tensor y);
inline Tensor once(Net model, Tensor x, Tensor y, bool soft) {
  auto loss = nll_loss(model(x).log(), y) + cross_entropy(model(x), y);
  loss += F::cross_entropy(x, x.softmax(1)) + F::cross_entropy(x.log_softmax(1), y);
  nn::Sequential maybe(nn::Linear(2, 2));
  if (soft)
    maybe->push_back(nn::Softmax(1));
  return loss + F::cross_entropy(maybe->forward(x), y) + F::cross_entropy(soft ? x.softmax(1) : x, y);
}

inline Tensor otherLosses(Tensor x, Tensor y, Tensor frames, Tensor text, Tensor lengths) {
  Tensor sum = F::kl_div(x.log_softmax(1), y.softmax(1));
  // CHECK: :[[@LINE+2]]:10: warning: this loss is given probabilities, and expects logits or log-probabilities; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE+1]]:22: note: softmax is applied here
  sum += F::kl_div(x.softmax(1), y.softmax(1));
  // CHECK: :[[@LINE+2]]:10: warning: this loss is given probabilities, and expects logits; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE+1]]:43: note: sigmoid is applied here
  sum += F::multilabel_soft_margin_loss(x.sigmoid(), y);
  // CHECK: :[[@LINE+2]]:16: warning: this loss is given probabilities, and expects logits or log-probabilities; its value and gradients will be wrong [torch-loss-double-activation]
  // CHECK: :[[@LINE+1]]:35: note: softmax is applied here
  return sum + F::ctc_loss(frames.softmax(2), text, lengths, lengths);
}
} // namespace double_activation
