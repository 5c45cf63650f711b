// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace non_leaf {
using torch::Tensor;
namespace nn = torch::nn;

inline Tensor viewed() {
  Tensor point = torch::ones({4}, torch::requires_grad()).view({2, 2});
  point.sum().backward();
  // CHECK: :[[@LINE+2]]:16: warning: this tensor is computed from one that requires gradients, and so is no leaf; its grad() will be undefined [torch-autograd-non-leaf]
  // CHECK: :[[@LINE-3]]:59: note: it is computed here; ask for gradients after this, and not before
  return point.grad();
}
inline void moved(torch::Device device) {
  Tensor latent = torch::randn({4}).requires_grad_().to(device);
  // CHECK: :[[@LINE+2]]:22: warning: a tensor of this optimizer is computed from one that requires gradients, and so is no leaf; the constructor will throw once the device is not the CPU [torch-autograd-non-leaf]
  // CHECK: :[[@LINE-2]]:54: note: it is computed here; ask for gradients after this, and not before
  torch::optim::Adam optimizer({latent});
}
struct ScaledImpl : nn::Module {
  Tensor gain = register_parameter("gain", torch::randn({4}, torch::requires_grad()) * 0.1);
};
inline void registered() {
  ScaledImpl model;
  // CHECK: :[[@LINE+2]]:21: warning: a tensor of this optimizer is computed from one that requires gradients, and so is no leaf; the constructor will throw [torch-autograd-non-leaf]
  // CHECK: :[[@LINE-5]]:86: note: it is computed here; ask for gradients after this, and not before
  torch::optim::SGD optimizer(model.parameters(), 0.1);
}
inline void cloned() {
  nn::Linear model(4, 1);
  std::vector<Tensor> weights;
  for (const Tensor &each : model->parameters())
    weights.push_back(each.clone());
  // CHECK: :[[@LINE+2]]:21: warning: a tensor of this optimizer is computed from one that requires gradients, and so is no leaf; the constructor will throw [torch-autograd-non-leaf]
  // CHECK: :[[@LINE-2]]:28: note: it is computed here; ask for gradients after this, and not before
  torch::optim::SGD optimizer(weights, 0.1);
}

// The rest must stay silent.

inline Tensor fine(torch::Device device) {
  Tensor leaf = torch::ones({4}, torch::requires_grad());
  Tensor same = leaf.to(torch::kFloat).contiguous(), retained = leaf * 2;
  Tensor late = (torch::randn({4}) * 0.1).to(device).requires_grad_();
  Tensor again = leaf.clone().detach().requires_grad_();
  retained.retain_grad();
  (same.sum() + retained.sum()).backward();
  Tensor copy;
  {
    torch::NoGradGuard no_grad;
    copy = leaf.clone();
  }
  torch::optim::SGD optimizer({same, late, again, copy.requires_grad_()}, 0.1);
  return same.grad() + retained.grad();
}
} // namespace non_leaf
