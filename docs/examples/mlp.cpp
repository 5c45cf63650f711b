// Trains an MLP with `fit`, and restores its best epoch.
// Usage: example-mlp [--seed N] [--best FILE]
#include "mlp.h"

#include <nntidy/fit.h>

#include <cstdio>
#include <sstream>
#include <unistd.h>

int main(int argc, char **argv) {
  uint64_t seed = 7;
  const auto scratch = std::filesystem::temp_directory_path() /
                       c10::str("mlp-", getpid(), ".pt");
  auto best = scratch;
  for (int i = 1; i < argc; i += 2) {
    const std::string_view name = argv[i],
                           value = i + 1 < argc ? argv[i + 1] : "";
    if (name == "--best" && !value.empty()) {
      best = value;
    } else if (std::istringstream text{std::string(value)};
               name != "--seed" || !(text >> seed) || !text.eof()) {
      std::fputs("Usage: example-mlp [--seed N] [--best FILE]\n", stderr);
      return 2;
    }
  }

  torch::manual_seed(seed);
  Mlp model;
  model->to(torch::cuda::is_available() ? torch::kCUDA : torch::kCPU);

  const auto generator = nntidy::make_generator(11);
  const auto centres = torch::randn({10, 784}, generator);
  const auto draw = [&](int64_t rows) {
    const auto labels = torch::randint(0, 10, {rows}, generator, torch::kLong);
    const auto noise = 0.5 * torch::randn({rows, 784}, generator);
    return nntidy::TensorDataset(centres.index({labels}) + noise, labels);
  };
  nntidy::DataLoader train(draw(256), {.batch_size = 64, .shuffle = true});
  nntidy::DataLoader validation(draw(80), {.batch_size = 64});

  constexpr int64_t epochs = 3;
  nntidy::FusedAdamW optimizer(
      model->parameters(), torch::optim::AdamWOptions(3e-4).weight_decay(0.01));
  nntidy::exempt_from_decay(optimizer);
  nntidy::OneCycleLR scheduler(optimizer, 3e-4, epochs * train.size());

  const auto step = [&](torch::Tensor x, torch::Tensor y) {
    return nntidy::classification(model(x), y);
  };
  const auto print = [](const nntidy::Epoch &epoch) {
    std::printf("epoch %ld train %.6f val %.6f acc %.6f\n", epoch.index,
                epoch.train["loss"], epoch.validation["loss"],
                epoch.validation["accuracy"]);
  };
  nntidy::fit(model, optimizer, train, validation, step,
              {.epochs = epochs,
               .scheduler = &scheduler,
               .clip_norm = 1,
               .monitor = "accuracy",
               .best = best,
               .on_epoch = print});

  nntidy::Checkpoint checkpoint(model);
  checkpoint.load(best);
  std::filesystem::remove(scratch);
  std::printf("best %ld recorded %.6f restored %.6f\n",
              checkpoint.metadata["epoch"].as_int(),
              checkpoint.metadata["accuracy"].as_double(),
              nntidy::evaluate(model, validation, step)["accuracy"]);
}
