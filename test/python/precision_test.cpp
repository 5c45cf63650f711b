// The runs of precision.py.
#include "../runtime/support.h"

namespace {
using namespace support;

class Precision : public testing::Test {
protected:
  void fit(nntidy::FitOptions options) {
    options.epochs = 6;
    options.clip_norm = 0.5;
    nntidy::fit(
        net, optimizer, loader,
        [&](Tensor a, Tensor b) {
          return nntidy::cross_entropy(net->forward(a), b);
        },
        options);
  }

  /// Python averages the count of batches too, which nothing reads.
  void expect_weights(const std::string &part) const {
    const auto wanted = nntidy::read_state_dict("precision.pt", part);
    for (const auto &item : nntidy::state_dict(net))
      EXPECT_TRUE(!item->is_floating_point() ||
                  close(item.value(), wanted[item.key()]))
          << part << " " << item.key();
  }

  void expect_average(const std::string &run, nntidy::AverageOptions options) {
    nntidy::WeightAverage average(net, options);
    fit({.average = &average});
    expect_weights(run + ".model");
    average.copy_to_model();
    expect_weights(run + ".average");
  }

  void expect_scaled_run() const {
    const Value wanted = nntidy::read_value("precision.pt", "float16");
    EXPECT_TRUE(at::tensor(scales).equal(wanted["scales"].as_tensor()));
    expect_weights("float16.model");
    nntidy::write_value(scaler.state_dict(), "scaler.pt");
    nntidy::GradScaler loaded;
    loaded.load_state_dict(wanted["scaler"]);
    EXPECT_EQ(nntidy::to_bytes(loaded.state_dict()),
              nntidy::to_bytes(scaler.state_dict()));
  }

  nn::Sequential net = (torch::manual_seed(0), small_net());
  Tensor x = torch::randn({40, 3});
  nntidy::DataLoader<nntidy::TensorDataset<2>> loader{
      nntidy::TensorDataset(x, x.sum(1).gt(0).to(torch::kLong)),
      {.batch_size = 8, .shuffle = true}};
  optim::SGD optimizer{net->parameters(), optim::SGDOptions(0.2).momentum(0.5)};
  nntidy::GradScaler scaler{{.init_scale = 1 << 20, .growth_interval = 3}};
  std::vector<double> scales;
};

TEST_F(Precision, BFloat16) {
  fit({.autocast = torch::kBFloat16});
  expect_weights("bfloat16.model");
}

TEST_F(Precision, TheScalerInFit) {
  fit({.on_update = [&](int64_t) { scales.push_back(scaler.get_scale()); },
       .autocast = torch::kHalf,
       .scaler = &scaler});
  expect_scaled_run();
}

TEST_F(Precision, TheScalerInALoop) {
  for (int epoch = 0; epoch < 6; ++epoch)
    for (const auto &[inputs, labels] : loader) {
      const auto loss = [&] {
        const nntidy::Autocast autocast(torch::kCPU, torch::kHalf);
        return nntidy::cross_entropy(net->forward(inputs), labels);
      }();
      scaler.scale(loss).backward();
      scaler.unscale_(optimizer);
      nntidy::clip_grad_norm_(net->parameters(), 0.5);
      scaler.step(optimizer);
      scaler.update();
      optimizer.zero_grad();
      scales.push_back(scaler.get_scale());
    }
  expect_scaled_run();
}

TEST_F(Precision, AnEqualAverage) {
  expect_average("equal", {.decay = std::nullopt});
}

TEST_F(Precision, ADecayingAverage) {
  expect_average("decaying", {.decay = 0.9});
}

TEST_F(Precision, AnAverageWithBuffers) {
  expect_average("with buffers", {.decay = 0.9, .use_buffers = true});
}

} // namespace
