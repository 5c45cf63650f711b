// A loop written by hand from the runtime's parts, and a checkpoint in memory.
#include <nntidy/nntidy.h>

#include <cstdio>

static nntidy::TensorDataset<2> draw(int64_t rows, uint64_t seed) {
  const auto points = torch::randn({rows, 2}, nntidy::make_generator(seed));
  const auto above = (points.select(1, 0) + 0.5 * points.select(1, 1)).gt(0);
  return nntidy::TensorDataset(points, above.to(torch::kLong));
}

static nntidy::Averages validate(torch::nn::Linear &model) {
  const nntidy::EvalGuard guard(model);
  nntidy::Metrics metrics;
  // The last batch has 15 rows, and counts for 15.
  for (const auto &[x, y] : nntidy::DataLoader(draw(47, 6), {.batch_size = 16}))
    metrics.add(nntidy::classification(model(x), y));
  return metrics.read();
}

int main() {
  torch::manual_seed(17);
  nntidy::DataLoader train(draw(80, 5),
                           {.batch_size = 16,
                            .shuffle = true,
                            .generator = nntidy::make_generator(7)});
  torch::nn::Linear model(2, 2);
  torch::optim::SGD optimizer(model->parameters(),
                              torch::optim::SGDOptions(0.15).momentum(0.9));

  for (int epoch = 1; epoch <= 25; ++epoch) {
    nntidy::Metrics metrics;
    for (const auto &[x, y] : train) {
      optimizer.zero_grad();
      const nntidy::Mean loss = nntidy::cross_entropy(model(x), y);
      loss.backward();
      optimizer.step();
      metrics.add("loss", loss);
    }
    const auto scores = validate(model);
    std::printf("epoch %d train %.8f val %.8f acc %.6f\n", epoch,
                metrics.read()["loss"], scores["loss"], scores["accuracy"]);
  }

  const std::string saved = nntidy::Checkpoint(model, optimizer).to_bytes();
  torch::nn::Linear copy(2, 2);
  torch::optim::SGD copy_optimizer(copy->parameters(), 1.0);
  nntidy::Checkpoint(copy, copy_optimizer).load_bytes(saved);
  std::printf("restored val %.8f lr %.2f\n", validate(copy)["loss"],
              copy_optimizer.param_groups()[0].options().get_lr());
}
