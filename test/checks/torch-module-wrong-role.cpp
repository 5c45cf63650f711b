// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace wrong_role {
using namespace torch;
namespace F = nn::functional;

struct Net : nn::Module {
  // CHECK: :[[@LINE+3]]:21: warning: 'gates' gets a tensor that does not require gradients; it will be listed as a parameter and never trained [torch-module-wrong-role]
  // CHECK: :[[@LINE+8]]:29: note: the tensor is made here
  // CHECK: :[[@LINE+7]]:25: note: unsafe fix: make it require gradients
  nn::ParameterDict gates = register_module("gates", nn::ParameterDict());
  // CHECK: :[[@LINE+3]]:10: warning: 'shift' requires gradients and is registered as a buffer; no optimizer will train it or clear its gradients [torch-module-wrong-role]
  // CHECK: :[[@LINE+2]]:18: note: it is registered here
  // CHECK: :[[@LINE+1]]:18: note: unsafe fix: register it as a parameter
  Tensor shift = register_buffer("shift", torch::zeros(2).requires_grad_());
  Net() {
    gates->insert("in", 0.1 * torch::randn(2));
    gates->insert("out", torch::randn(2));
  }
};

// The rest must stay silent.

struct Fine : nn::Module {
  nn::ParameterList list = register_module("list", nn::ParameterList());
  Tensor copy, maybe;
  Fine(Tensor given, bool learn, TensorOptions options) {
    list->append(torch::randn(2, options));
    list->append(given);
    list->append(torch::randn(2, requires_grad(false)));
    auto later = torch::randn(2);
    list->append(later);
    later.requires_grad_();
    copy = register_buffer("copy", later.detach().clone());
    maybe = register_buffer("maybe", torch::ones(2, requires_grad(learn)));
  }
};
struct TurnedOn : nn::Module {
  nn::ParameterList list = register_module("list", nn::ParameterList());
  TurnedOn() {
    list->append(torch::randn(2));
    for (auto &parameter : parameters())
      parameter.requires_grad_();
  }
};

} // namespace wrong_role
