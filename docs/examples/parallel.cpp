// Trains an MLP in one process, or in several with the same result:
//   example-parallel [--seed N]
//   torchrun --no-python --nproc-per-node 2 example-parallel [--seed N]
#include <nntidy/fit.h>

#include <cstdio>
#include <sstream>
#include <unistd.h>

namespace {

void train_together(uint64_t seed) {
  nntidy::ProcessGroup group;

  // Dropout and batch norm would make the result depend on each rank's rows.
  torch::manual_seed(seed);
  torch::nn::Sequential model{
      torch::nn::Linear(784, 256),
      torch::nn::LayerNorm(torch::nn::LayerNormOptions({256})),
      torch::nn::GELU(), torch::nn::Linear(256, 10)};
  model->to(group.device());

  const auto generator = nntidy::make_generator(11);
  const auto centres = torch::randn({10, 784}, generator);
  const auto draw = [&](int64_t rows) {
    const auto labels = torch::randint(0, 10, {rows}, generator, torch::kLong);
    const auto noise = 0.5 * torch::randn({rows, 784}, generator);
    return nntidy::TensorDataset(centres.index({labels}) + noise, labels);
  };
  nntidy::DataLoader train(
      draw(256), {.batch_size = 64, .shuffle = true, .group = &group});
  nntidy::DataLoader validation(draw(80), {.batch_size = 64, .group = &group});

  constexpr int64_t epochs = 3;
  nntidy::FusedAdamW optimizer(
      model->parameters(), torch::optim::AdamWOptions(3e-4).weight_decay(0.01));
  nntidy::exempt_from_decay(optimizer);
  nntidy::OneCycleLR scheduler(optimizer, 3e-4, epochs * train.size());

  const auto step = [&](torch::Tensor x, torch::Tensor y) {
    return nntidy::classification(model->forward(x), y);
  };
  const auto print = [&](const nntidy::Epoch &epoch) {
    if (group.rank() == 0)
      std::printf("epoch %ld train %.6f val %.6f acc %.6f\n", epoch.index,
                  epoch.train["loss"], epoch.validation["loss"],
                  epoch.validation["accuracy"]);
  };
  // Only rank 0's path is used.
  const auto best = std::filesystem::temp_directory_path() /
                    c10::str("parallel-", getpid(), ".pt");
  nntidy::fit(model, optimizer, train, validation, step,
              {.epochs = epochs,
               .scheduler = &scheduler,
               .clip_norm = 1,
               .monitor = "accuracy",
               .best = best,
               .on_epoch = print});

  nntidy::Checkpoint checkpoint(model);
  checkpoint.load(best, group);
  const double restored = nntidy::evaluate(model, validation, step)["accuracy"];
  if (group.rank() == 0) {
    std::filesystem::remove(best);
    std::printf("best %ld recorded %.6f restored %.6f\n",
                checkpoint.metadata["epoch"].as_int(),
                checkpoint.metadata["accuracy"].as_double(), restored);
  }
}

} // namespace

int main(int argc, char **argv) {
  uint64_t seed = 7;
  if (std::istringstream text(argc == 3 ? argv[2] : "");
      argc > 1 && (std::string_view(argv[1]) != "--seed" || !(text >> seed) ||
                   !text.eof())) {
    std::fputs("Usage: example-parallel [--seed N]\n", stderr);
    return 2;
  }
  try {
    train_together(seed);
  } catch (const c10::Error &error) {
    std::fprintf(stderr, "%s\n", error.msg().c_str());
    return 1;
  }
}
