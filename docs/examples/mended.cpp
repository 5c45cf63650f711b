// faulty.cpp with its blocks registered and its gradients cleared in time.
#include <torch/torch.h>

#include <cstdio>

struct NetImpl : torch::nn::Module {
  torch::nn::Linear input{nullptr}, output{nullptr};
  std::vector<torch::nn::Linear> blocks;

  NetImpl(int width, int depth) {
    input = register_module("input", torch::nn::Linear(2, width));
    for (int i = 0; i < depth; ++i)
      blocks.emplace_back(register_module("block" + std::to_string(i),
                                          torch::nn::Linear(width, width)));
    output = register_module("output", torch::nn::Linear(width, 2));
  }

  torch::Tensor forward(torch::Tensor x) {
    x = input(x).relu();
    for (auto &block : blocks)
      x = block(x).relu();
    return output(x);
  }
};
TORCH_MODULE(Net);

int main() {
  torch::manual_seed(0);
  const auto points = torch::randn({256, 2});
  const auto labels = points.prod(1).gt(0).to(torch::kLong);

  Net model(32, 3);
  const auto loss = [&] {
    return torch::nn::functional::cross_entropy(model(points), labels);
  };
  const auto before = loss().item<double>();

  torch::optim::Adam optimizer(model->parameters(), 1e-2);
  for (int step = 0; step < 200; ++step) {
    optimizer.zero_grad();
    loss().backward();
    optimizer.step();
  }

  long count = 0;
  for (const auto &parameter : model->parameters())
    count += parameter.numel();
  std::printf("%ld parameters; loss %.4f before training and %.4f after\n",
              count, before, loss().item<double>());
}
