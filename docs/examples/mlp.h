#pragma once

#include <nntidy/module.h>

struct MlpImpl : nntidy::Module {
  NNTIDY_MODULE(MlpImpl);
  // Braces build the layers in order, so each gets Python's random numbers.
  torch::nn::Sequential net{
      torch::nn::Linear(784, 256),
      torch::nn::LayerNorm(torch::nn::LayerNormOptions({256})),
      torch::nn::GELU(), torch::nn::Dropout(0.1), torch::nn::Linear(256, 10)};

  MlpImpl() { register_members(); }

  torch::Tensor forward(torch::Tensor x) { return net->forward(x); }
};
TORCH_MODULE(Mlp);

#include "mlp.gen.h"
