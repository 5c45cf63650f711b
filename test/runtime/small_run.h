// A run with every kind of state that `fit` saves. python/stored/ holds files of it, so
// what it builds must not change.
#pragma once

#include "support.h"

namespace support {

struct SmallRun {
  explicit SmallRun(c10::Device device = torch::kCPU) { net->to(device); }

  static nntidy::TensorDataset<2> rows(int64_t count) {
    const auto x = torch::randn({count, 3});
    return nntidy::TensorDataset(x, x.sum(1).gt(0).to(torch::kLong));
  }

  nntidy::History fit(nntidy::FitOptions options) {
    options.scheduler = &scheduler;
    options.clip_norm = 1;
    options.accumulate = 2;
    const auto step = [&](Tensor x, Tensor y) {
      return nntidy::classification(net->forward(x), y);
    };
    return nntidy::fit(net, optimizer, train, validation, step, options);
  }

  nn::Sequential net = (torch::manual_seed(3), small_net());
  /// Five batches, and so three updates an epoch.
  nntidy::DataLoader<nntidy::TensorDataset<2>> train{
      rows(19), {.batch_size = 4, .shuffle = true}};
  nntidy::DataLoader<nntidy::TensorDataset<2>> validation{
      rows(7),
      {.batch_size = 4,
       .shuffle = true,
       .generator = nntidy::make_generator(1)}};
  nntidy::FusedAdamW optimizer{net->parameters()};
  nntidy::OneCycleLR scheduler{optimizer, 0.05, 9};
};

} // namespace support
