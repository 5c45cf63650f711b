// Two models, each with its optimizer and its loss.
#pragma once

#include "support.h"

namespace support {

struct SmallGan : nn::Module {
  Tensor critic_loss(const Tensor &rows) {
    fake = generator->forward(rows.flip(1).sin());
    return torch::softplus(critic(fake.detach())).mean() +
           torch::softplus(-critic(rows)).mean();
  }
  Tensor generator_loss() { return torch::softplus(-critic(fake)).mean(); }

  template <typename Loader>
  nntidy::History fit(Loader &&loader, const nntidy::FitOptions &options) {
    nntidy::Update first(critic_optimizer,
                         {.name = "critic", .clip_norm = 0.1}),
        second(generator_optimizer,
               {.name = "generator", .scheduler = &decay, .every = 2});
    return nntidy::fit(
        *this, {first, second}, loader,
        std::tuple([&](Tensor rows) { return critic_loss(rows); },
                   [&](Tensor) { return generator_loss(); }),
        options);
  }

  nn::Sequential generator = register_module(
      "generator",
      (torch::manual_seed(2), nn::Sequential{nn::Linear(3, 3), nn::Tanh()}));
  nn::Linear critic = register_module("critic", nn::Linear(3, 1));
  optim::Adam generator_optimizer{generator->parameters(), 0.05};
  optim::SGD critic_optimizer{critic->parameters(),
                              optim::SGDOptions(0.1).momentum(0.5)};
  nntidy::StepLR decay{generator_optimizer, 1, 0.5};
  nntidy::TensorDataset<1> data{torch::randn({11, 3})};
  Tensor fake;
};

} // namespace support
