// RUN: exits 1 nntidy check --checks=torch-advice-item-in-loop %s -- | %diagnostics

#include <torch/torch.h>

namespace item_in_loop {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
// CHECK: :[[@LINE+2]]:53: warning: item() runs in every pass of an update loop; on a GPU the host will wait for the device each time [torch-advice-item-in-loop]
// CHECK: :[[@LINE+3]]:3: note: this is the loop
inline void report(Tensor loss) { std::cout << loss.item<float>(); }
inline void train(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  for (int i = 0; i < 9; ++i) {
    auto loss = model(x).sum();
    update(optimizer, loss);
    report(loss);
  }
}

// The rest must stay silent.

inline void seldom(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  for (int epoch = 0; epoch < 9; ++epoch) {
    for (int i = 0; i < 9; ++i) {
      update(optimizer, model(x).sum());
      if (i % 3)
        continue;
      std::cout << x.sum().item<float>();
    }
    std::cout << x.sum().item<float>();
  }
}

} // namespace item_in_loop
