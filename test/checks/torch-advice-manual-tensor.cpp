// RUN: exits 1 nntidy check --checks=torch-advice-manual-tensor %s -- | %warnings

#include <torch/torch.h>

namespace manual_tensor {
using namespace torch;
namespace F = nn::functional;

struct Net : nn::Module {
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-advice-manual-tensor]
  Tensor placed;
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-advice-manual-tensor]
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
