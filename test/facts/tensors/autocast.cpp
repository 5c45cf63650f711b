// Floating dtypes may mix where the runtime's autocast is on, and only there.
// RUN: exits 1 nntidy check %s -- -I %build/include | %warnings

#include <nntidy/nntidy.h>

namespace tensor_autocast {
using torch::Tensor;
namespace nn = torch::nn;

inline void after_the_scope() {
  nn::Linear model(4, 2);
  const Tensor x = torch::randn({3, 4}, torch::kBFloat16);
  {
    nntidy::Autocast autocast(torch::kCPU, torch::kBFloat16);
    model(x);
  }
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-wrong-dtype]
  model(x);
}

inline void integers() {
  nn::Linear model(4, 2);
  nntidy::Autocast autocast(torch::kCPU, torch::kBFloat16);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-wrong-dtype]
  model(torch::ones({3, 4}, torch::kLong));
}

inline void fit_without(nntidy::DataLoader<nntidy::TensorDataset<2>> &loader) {
  nn::Linear model(4, 2);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::FitOptions options{.epochs = 2};
  options.accumulate = 2;
  const auto step = [&](Tensor x, Tensor) {
    // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-wrong-dtype]
    return torch::mm(x.to(torch::kBFloat16), torch::ones({4, 2})).sum();
  };
  nntidy::fit(model, optimizer, loader, step, options);
}

// The rest must stay silent.

inline void in_an_optional(bool use_amp) {
  nn::Linear model(4, 2);
  std::optional<nntidy::Autocast> autocast;
  if (use_amp)
    autocast.emplace(torch::kCPU, torch::kBFloat16);
  model(torch::randn({3, 4}, torch::kBFloat16));
}

inline void nested() {
  nn::Linear model(4, 2);
  nntidy::Autocast outer(torch::kCPU, torch::kBFloat16);
  {
    nntidy::Autocast off(torch::kCPU, std::nullopt);
    model(torch::randn({3, 4}));
  }
  model(torch::randn({3, 4}, torch::kBFloat16));
}

inline Tensor mixes(Tensor x, Tensor) {
  return torch::mm(x.to(torch::kBFloat16), torch::ones({4, 2})).sum();
}

inline void fit_with() {
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({90, 4}, torch::kBFloat16),
                            torch::randn({90, 2})),
      {.batch_size = 8});
  nn::Linear model(4, 2);
  torch::optim::SGD optimizer(model->parameters(), 0.1);
  const auto step = [&](Tensor x, Tensor y) {
    return torch::mse_loss(model(x), y);
  };
  nntidy::fit(model, optimizer, loader, step, {.autocast = torch::kBFloat16});
  nntidy::FitOptions options;
  options.autocast = torch::kBFloat16;
  nntidy::Update first(optimizer), second(optimizer, {.name = "second"});
  nntidy::fit(model, {first, second}, loader, std::tuple(step, mixes), options);
}

} // namespace tensor_autocast
