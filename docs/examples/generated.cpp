// Trains the model of generated.h.
#include "generated.h"

#include <nntidy/audit.h>

#include <cstdio>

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
    optimizer.zero_grad();
    loss().backward();
    optimizer.step();
  }

  long count = 0;
  for (const auto &parameter : model->parameters())
    count += parameter.numel();
  std::printf("parameters: %ld, buffers: %zu, loss: %.4f to %.4f\n", count,
              model->buffers().size(), before, loss().item<double>());
}
