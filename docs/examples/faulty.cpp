// Compiles and runs, but has three faults and cannot learn. LibTorch says
// nothing; only the audit does.
#include <nntidy/audit.h>
#include <torch/torch.h>

#include <cstdio>

struct NetImpl : torch::nn::Module {
  torch::nn::Linear input{nullptr}, output{nullptr};
  std::vector<torch::nn::Linear> blocks;
  torch::Tensor scale;

  NetImpl(int width, int depth) {
    input = register_module("input", torch::nn::Linear(width, width));
    for (int i = 0; i < depth; ++i)
      blocks.emplace_back(width, width);
    scale = torch::ones(width);
    output = register_module("output", torch::nn::Linear(width, 2));
  }

  torch::Tensor forward(torch::Tensor x) {
    x = input(x).relu();
    for (auto &block : blocks)
      x = block(x).relu();
    return output(x * scale);
  }
};
TORCH_MODULE(Net);

int main() {
  torch::manual_seed(0);
  const auto points = torch::randn({256, 32});
  const auto labels = points.narrow(1, 0, 2).prod(1).gt(0).to(torch::kLong);

  Net model(32, 3);
  const auto loss = [&] {
    return torch::nn::functional::cross_entropy(model(points), labels);
  };
  const auto before = loss().item<double>();

  torch::optim::Adam optimizer(model->parameters(), 1e-2);
  nntidy::audit(model, optimizer, loss);
  for (int step = 0; step < 200; ++step) {
    loss().backward();
    optimizer.zero_grad();
    optimizer.step();
  }

  long count = 0;
  for (const auto &parameter : model->parameters())
    count += parameter.numel();
  std::printf("parameters: %ld, buffers: %zu, loss: %.4f to %.4f\n", count,
              model->buffers().size(), before, loss().item<double>());
}
