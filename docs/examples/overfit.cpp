// Two checks to run before any long training: an audit, and learning one batch.
#include <nntidy/nntidy.h>

#include <cstdio>

int main() {
  torch::manual_seed(0);
  torch::nn::Sequential model{torch::nn::Linear(20, 64), torch::nn::ReLU(),
                              torch::nn::Linear(64, 5)};
  const auto x = torch::randn({32, 20});
  const auto y = torch::randint(0, 5, {32}, torch::kLong);
  torch::optim::Adam optimizer(model->parameters(), 1e-2);
  const auto loss = [&] {
    return torch::cross_entropy_loss(model->forward(x), y);
  };

  if (!nntidy::audit(model, optimizer, loss).ok())
    return 1;

  const auto result = nntidy::overfit_one_batch(model, optimizer, loss);
  std::cout << result << '\n';
  if (!result.passed)
    return 1;
  for (const int step : {0, 100, 200, 299})
    std::printf("step %d loss %.8f\n", step, result.losses[step]);
}
