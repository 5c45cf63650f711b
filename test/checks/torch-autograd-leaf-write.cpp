// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace leaf_write {
using torch::Tensor;
namespace nn = torch::nn;

inline Tensor row() {
  Tensor table = torch::zeros({3, 3}, torch::requires_grad());
  // CHECK: :[[@LINE+2]]:12: warning: this writes in place to a leaf that requires gradients, with no NoGradGuard; it will throw [torch-autograd-leaf-write]
  // CHECK: :[[@LINE-2]]:18: note: it requires gradients from here on
  table[0] = 1;
  return table;
}
struct TokenImpl : nn::Module {
  Tensor token = register_parameter("token", torch::empty({8}));
  // CHECK: :[[@LINE+2]]:23: warning: this writes in place to a leaf that requires gradients, with no NoGradGuard; it will throw [torch-autograd-leaf-write]
  // CHECK: :[[@LINE-2]]:18: note: it requires gradients from here on
  TokenImpl() { token.normal_(); }
};
inline void shrink(nn::Module &model) {
  for (Tensor &each : model.parameters())
    // CHECK: :[[@LINE+3]]:10: warning: this writes in place to a leaf that requires gradients, with no NoGradGuard; it will throw [torch-autograd-leaf-write]
    // CHECK: :[[@LINE+5]]:14: note: it requires gradients from here on
    // CHECK: :[[@LINE+5]]:3: note: reached through this call
    each *= 0.9;
}
inline void byHand() {
  nn::Linear model(4, 1);
  shrink(*model);
}

// The rest must stay silent.

inline void clear(nn::Linear &layer) { layer->weight.zero_(); }
struct PlacesImpl : nn::Module {
  Tensor places = register_parameter("places", torch::empty({8}));
  Tensor fixed = register_parameter("fixed", torch::empty({8}), false);
  PlacesImpl() { places.normal_(); }
};
inline void fine(Tensor x) {
  nn::Linear layer(4, 4);
  nn::BatchNorm1d norm(4);
  Tensor leaf = torch::ones({4}, torch::requires_grad()), plain = torch::ones({4});
  layer->bias.data().fill_(0);
  nn::init::zeros_(layer->bias);
  norm->running_mean.zero_();
  leaf.detach().mul_(2);
  (leaf * 2).relu_();
  leaf.index({x}).fill_(0);
  plain.mul_(2).requires_grad_();
  {
    torch::NoGradGuard no_grad;
    clear(layer);
    PlacesImpl places;
  }
  layer->weight.set_requires_grad(false);
  layer->weight.copy_(x);
}
inline Tensor replacedAtFirst(Tensor x) {
  Tensor sum = torch::zeros({2}, torch::requires_grad());
  for (int i = 0; i < 9; ++i) {
    if (i > 0)
      sum += x;
    else
      sum = x * 2;
  }
  return sum;
}
inline Tensor neverReplaced(Tensor x) {
  Tensor sum = torch::zeros({2}, torch::requires_grad());
  for (int i = 0; i < 9; ++i)
    if (i > 0)
      // CHECK: :[[@LINE+2]]:11: warning: this writes in place to a leaf that requires gradients, with no NoGradGuard; it will throw [torch-autograd-leaf-write]
      // CHECK: :[[@LINE-4]]:16: note: it requires gradients from here on
      sum += x;
  return sum;
}
} // namespace leaf_write
