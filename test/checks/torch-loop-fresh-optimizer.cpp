// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace fresh_optimizer {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
inline void one_step(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+2]]:14: warning: 'optimizer' is built anew for each step; its momentum and statistics will start from zero every time [torch-loop-fresh-optimizer]
  // CHECK: :[[@LINE-4]]:13: note: this is its only step
  optim::SGD optimizer(model->parameters(), optim::SGDOptions(0.1).momentum(0.9));
  update(optimizer, model(x).sum());
}
struct Trainer {
  nn::Linear model{2, 2};
  std::unique_ptr<optim::Optimizer> optimizer;
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      // CHECK: :[[@LINE+2]]:19: warning: this optimizer is built anew for each step; its momentum and statistics will start from zero every time [torch-loop-fresh-optimizer]
      // CHECK: :[[@LINE-14]]:13: note: this is its only step
      optimizer = std::make_unique<optim::Adam>(model->parameters());
      update(*optimizer, model(x).sum());
    }
  }
};
inline void calls_it(nn::Linear model, Tensor x) {
  for (int i = 0; i < 9; ++i)
    one_step(model, x);
}

// The rest must stay silent.

inline void each_epoch(nn::Linear model, Tensor x) {
  for (int epoch = 0; epoch < 9; ++epoch) {
    optim::Adam optimizer(model->parameters(), 0.1 / (epoch + 1));
    for (int i = 0; i < 9; ++i)
      update(optimizer, model(x).sum());
  }
}
inline void each_model(std::vector<nn::Linear> models, Tensor x) {
  for (auto &model : models) {
    optim::Adam optimizer(model->parameters());
    update(optimizer, model(x).sum());
  }
  for (int i = 0; i < 9; ++i) {
    nn::Linear model(2, 2);
    optim::Adam optimizer(model->parameters());
    update(optimizer, model(x).sum());
  }
}
inline void now_and_then(nn::Linear model, Tensor x) {
  std::unique_ptr<optim::Adam> optimizer;
  for (int i = 0; i < 9; ++i) {
    if (i % 3 == 0)
      optimizer = std::make_unique<optim::Adam>(model->parameters());
    update(*optimizer, model(x).sum());
  }
}

} // namespace fresh_optimizer
