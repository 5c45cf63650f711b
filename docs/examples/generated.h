// The model of faulty.cpp, with registration that cannot be forgotten.
#pragma once

#include <nntidy/module.h>

struct NetImpl : nntidy::Module {
  NNTIDY_MODULE(NetImpl);
  torch::nn::Linear input{nullptr};
  std::vector<torch::nn::Linear> blocks;
  NNTIDY_BUFFER torch::Tensor scale;
  torch::nn::Linear output{nullptr};

  NetImpl(int width, int depth) {
    input = torch::nn::Linear(width, width);
    for (int i = 0; i < depth; ++i)
      blocks.emplace_back(width, width);
    scale = torch::ones(width);
    output = torch::nn::Linear(width, 2);
    register_members();
  }

  torch::Tensor forward(torch::Tensor x) {
    x = input(x).relu();
    for (auto &block : blocks)
      x = block(x).relu();
    return output(x * scale);
  }
};
TORCH_MODULE(Net);

#include "generated.gen.h"
