// RUN: exits 1 nntidy check --checks=torch-advice-manual-tensor %s -- | %diagnostics

#include <torch/torch.h>

namespace manual_tensor {
using namespace torch;
namespace F = nn::functional;

struct Net : nn::Module {
  // CHECK: :[[@LINE+3]]:10: warning: constant 'placed' of 'Net' is handled by hand; as a buffer, to() would move it once and checkpoints would hold it [torch-advice-manual-tensor]
  // CHECK: :[[@LINE+7]]:40: note: it gets its value here
  // CHECK: :[[@LINE+6]]:65: note: unsafe fix: register 'placed'
  Tensor placed;
  // CHECK: :[[@LINE+3]]:10: warning: constant 'table' of 'Net' is handled by hand; as a buffer, to() would move it once and checkpoints would hold it [torch-advice-manual-tensor]
  // CHECK: :[[@LINE+2]]:18: note: it gets its value here
  // CHECK: :[[@LINE+2]]:65: note: unsafe fix: register 'table'
  Tensor table = torch::arange(4);
  explicit Net(Device device) : placed(torch::ones(2, device)) {}
  Tensor forward(Tensor x) { return x * placed * table[0].item<float>(); }
};

// The rest must stay silent.

struct Fine : nn::Module {
  Tensor mask = register_buffer("mask", torch::ones(2));
  Tensor noise = torch::randn(2).requires_grad_(false);
  Tensor last;
  Tensor forward(Tensor x) { return last = x * mask.to(x.device()) + noise; }
};

} // namespace manual_tensor
