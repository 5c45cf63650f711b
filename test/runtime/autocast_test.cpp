// `python/precision.test` holds the numbers against Python's.
#include "host_device.h"
#include "support.h"

namespace autocast_test {
using namespace support;
using MixedPrecision = Scratch;

TEST_F(MixedPrecision, TheGuardNestsRestoresAndForgetsOldWeights) {
  nn::Linear model(1, 1);
  const auto output = [&] { return model(torch::zeros({1, 1})); };
  const auto fail_inside = [&] {
    const nntidy::Autocast outer(torch::kCPU, torch::kBFloat16);
    {
      const nntidy::Autocast off(torch::kCPU, std::nullopt);
      EXPECT_EQ(output().dtype(), torch::kFloat);
      const nntidy::Autocast inner(torch::kCPU, torch::kHalf);
      EXPECT_EQ(output().dtype(), torch::kHalf);
    }
    EXPECT_EQ(torch::ones({1, 1}).mm(torch::ones({1, 1})).dtype(),
              torch::kBFloat16);
    const nntidy::Autocast wrong(torch::kCPU, torch::kDouble);
  };
  EXPECT_REFUSED(fail_inside(), "was given float64");
  EXPECT_EQ(output().dtype(), torch::kFloat);
  model->bias.detach().fill_(7);
  const nntidy::Autocast again(torch::kCPU, torch::kBFloat16);
  EXPECT_EQ(output().item<double>(), 7);
}

TEST_F(MixedPrecision, AnInnerGuardOfAnotherDtypeGetsItsOwnWeights) {
  nn::Linear model(1, 1);
  const nntidy::Autocast outer(torch::kCPU, torch::kBFloat16);
  for (const auto dtype : {torch::kBFloat16, torch::kHalf, torch::kBFloat16}) {
    const nntidy::Autocast inner(torch::kCPU, dtype);
    EXPECT_EQ(model(torch::zeros({1, 1})).dtype(), dtype);
  }
}

TEST_F(MixedPrecision, FitInsideAGuardStillSeesEachStep) {
  nn::Linear model(1, 1);
  optim::SGD optimizer(model->parameters(), 0.1);
  const nntidy::Autocast autocast(torch::kCPU, torch::kBFloat16);
  const auto history = nntidy::fit(
      model, optimizer,
      nntidy::DataLoader(nntidy::TensorDataset(torch::ones({9, 1}))),
      [&](Tensor x) {
        return (model(x).to(torch::kFloat) - 3).square().mean();
      },
      {.epochs = 2});
  EXPECT_LT(history.epochs[1].train["loss"], 0.01);
}

TEST_F(MixedPrecision, TheScalerRefusesCallsOutOfOrder) {
  nn::Linear model(1, 1);
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::GradScaler scaler;
  const auto loss = [&] {
    return model(torch::ones(1, model->bias.options())).sum();
  };
  loss().backward();
  EXPECT_REFUSED(scaler.step(optimizer), "No loss has been scaled");
  EXPECT_REFUSED(scaler.update(), "Call scaler.step(optimizer) first");
  scaler.scale(loss()).backward();
  scaler.unscale_(optimizer);
  EXPECT_REFUSED(scaler.unscale_(optimizer), "already unscaled");
  EXPECT_TRUE(scaler.step(optimizer));
  EXPECT_REFUSED(scaler.step(optimizer), "already stepped");
  scaler.update();
  optimizer.zero_grad();
  model->to(torch::kHalf);
  scaler.scale(loss()).backward();
  EXPECT_REFUSED(scaler.step(optimizer), "Keep the weights in float32");
  EXPECT_REFUSED(nntidy::GradScaler({.growth_factor = 1}), "above 1");

  nntidy::GradScaler off({.enabled = false});
  EXPECT_EQ(off.scale(torch::ones({})).item<double>(), 1);
  EXPECT_TRUE(off.step(optimizer));
  EXPECT_REFUSED(scaler.load_state_dict(off.state_dict()), "not enabled");
}

TEST_F(MixedPrecision, GradientsThatNoScaleMendsAreAnError) {
  nn::Linear model(1, 1);
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::GradScaler scaler;
  EXPECT_REFUSED(
      nntidy::fit(
          model, optimizer,
          nntidy::DataLoader(nntidy::TensorDataset(torch::ones({200, 1}))),
          [&](Tensor x) { return (model(x) * 0).sqrt().sum(); },
          {.scaler = &scaler}),
      "not finite at any scale");
}

TEST_F(MixedPrecision, ASkippedFirstStepIsNoCauseForAWarning) {
  nn::Linear model(1, 1);
  model->to(host_device());
  optim::Adam optimizer(model->parameters());
  nntidy::StepLR scheduler(optimizer, 1);
  nntidy::GradScaler scaler({.init_scale = 1e38});
  const Warnings caught;
  scaler.scale(100 * model(torch::ones(1).to(host_device())).sum()).backward();
  host_device_log() = {};
  EXPECT_FALSE(scaler.step(optimizer));
  scaler.update();
  scheduler.step();
  EXPECT_EQ(host_device_log().host_waits, 1);
  EXPECT_FLOAT_EQ(scaler.get_scale(), 5e37);
  EXPECT_THAT(caught.all, IsEmpty());
}

} // namespace autocast_test
