// A static that its function hands out is one object in every call.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace singletons {
struct Context {
  torch::nn::Linear late{nullptr}, net{2, 2};
  torch::optim::SGD optimizer{net->parameters(), 0.1};
};
Context &context() {
  static Context only;
  return only;
}
torch::Tensor filled(torch::Tensor x) {
  context().late = torch::nn::Linear(2, 2);
  return context().late(x);
}
void cleared(torch::Tensor x) {
  Context &held = context();
  for (int i = 0; i < 9; ++i) {
    context().optimizer.zero_grad();
    held.net(x).sum().backward();
    held.optimizer.step();
  }
}
void never_cleared(torch::Tensor x) {
  for (int i = 0; i < 9; ++i) {
    context().net(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    context().optimizer.step();
  }
}
} // namespace singletons
