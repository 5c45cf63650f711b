// RUN: exits 1 nntidy check %s -- -I %build/include | %warnings

#include <nntidy/nntidy.h>

namespace tensor_loaders {
using torch::Tensor;
namespace nn = torch::nn;

inline void by_hand() {
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({90, 6}), torch::randn({90})),
      {.batch_size = 8});
  nn::Linear model(6, 1);
  for (auto [x, y] : loader)
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: the shapes (N, 1) and (N) are broadcast to a square
    torch::mse_loss(model(x), y).backward();
}

inline void fitted() {
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({90, 6}),
                            torch::zeros({90}, torch::kLong)),
      {.batch_size = 8});
  nn::Linear model(5, 2);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  auto step = [&](Tensor x, Tensor y) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'Linear' takes 5 features, and is given 6 in a tensor of shape (N, 6)
    return nntidy::classification(model(x), y);
  };
  nntidy::fit(model, optimizer, loader, step);
}

// The rest must stay silent.

inline void row_by_row() {
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({90, 6}), torch::randn({90})));
  nn::Linear model(6, 1);
  for (auto [x, y] : loader)
    torch::mse_loss(model(x), y).backward();
}

inline void moved_by_fit() {
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({90, 6}), torch::randn({90, 1})),
      {.batch_size = 8});
  nn::Linear model(6, 1);
  model->to(torch::kCUDA);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::fit(model, optimizer, loader,
              [&](Tensor x, Tensor y) { return torch::mse_loss(model(x), y); });
}
} // namespace tensor_loaders
