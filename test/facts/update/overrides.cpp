// An optimizer of the user's own may clear the gradients in its step().
// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace overrides {
using torch::Tensor;
using torch::nn::Linear;
using torch::optim::Optimizer;
using torch::optim::SGD;

struct Tidy : SGD {
  using SGD::SGD;
  Tensor step(LossClosure closure = nullptr) override {
    Tensor loss = SGD::step(closure);
    zero_grad();
    return loss;
  }
};
void byItsOwnName(Linear model, Tensor x) {
  Tidy optimizer(model->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    optimizer.step();
  }
}
void behindItsBase(Linear model, Tensor x) {
  std::unique_ptr<Optimizer> optimizer =
      std::make_unique<Tidy>(model->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    optimizer->step();
  }
}
void mayBeGivenOne(Linear model, Tensor x, Optimizer &optimizer) {
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    optimizer.step();
  }
}
void madeAsItsBase(Linear model, Tensor x) {
  std::unique_ptr<Optimizer> optimizer =
      std::make_unique<SGD>(model->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    optimizer->step();
  }
}
void givenAnother(Linear model, Tensor x, torch::optim::Adam &optimizer) {
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    optimizer.step();
  }
}
} // namespace overrides
