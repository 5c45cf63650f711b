// RUN: exits 1 nntidy check --checks=torch-advice-eval-drop-last %s -- | %diagnostics

#include <torch/torch.h>

namespace eval_drop_last {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
inline void score(nn::Linear model, data::datasets::MNIST digits) {
  // CHECK: :[[@LINE+2]]:50: warning: only evaluation reads this loader, and it drops its last batch; those examples will not be scored [torch-advice-eval-drop-last]
  // CHECK: :[[@LINE+3]]:3: note: it is read here
  const auto options = data::DataLoaderOptions().drop_last(true).batch_size(8);
  auto loader = data::make_data_loader(digits.map(data::transforms::Stack<>()), options);
  for (auto &batch : *loader)
    std::cout << model(batch.data);
}

// The rest must stay silent.

inline void train(nn::Linear model, optim::SGD &optimizer, data::datasets::MNIST digits) {
  auto loader = data::make_data_loader(digits.map(data::transforms::Stack<>()),
                                       data::DataLoaderOptions(8).drop_last(true));
  for (auto &batch : *loader)
    update(optimizer, model(batch.data).sum());
  for (auto &batch : *loader)
    std::cout << model(batch.data);
}

} // namespace eval_drop_last
