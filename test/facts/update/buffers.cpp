// Gradients that lie in the program's own tensor are cleared by zeroing it.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace buffers {
using torch::Tensor;

struct Bucket {
  Tensor weight = torch::ones({4}, torch::requires_grad()),
         flat = torch::zeros({8});
  torch::optim::SGD optimizer{{weight}, .1};
  Bucket() { weight.mutable_grad() = flat.narrow(0, 0, 4); }
  void zeroed(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      flat.zero_();
      (weight * x).sum().backward();
      optimizer.step();
    }
  }
  void onlyScaled(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      (weight * x).sum().backward();
      flat.div_(2);
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      optimizer.step();
    }
  }
};
} // namespace buffers
