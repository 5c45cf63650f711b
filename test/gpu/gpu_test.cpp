// What only a real GPU can show.
#include "../runtime/small_run.h"

namespace {
using namespace support;

class Gpu : public Scratch {
protected:
  void SetUp() override {
    Scratch::SetUp();
    if (!at::hasCUDA())
      GTEST_SKIP()
          << "no GPU, or this LibTorch has no CUDA (see tools/dev test --cuda)";
  }
};

TEST_F(Gpu, PrefetchedBatchesAreWholeWhileTheDeviceIsBehind) {
  const auto rows =
      torch::arange(256).view({-1, 1}).expand({256, 1 << 16}).to(torch::kFloat);
  nntidy::DataLoader loader(nntidy::TensorDataset{rows}, {.batch_size = 7});
  nntidy::StepTimer timer(torch::kCUDA);
  const auto work = torch::randn({4096, 4096}, torch::kCUDA);
  std::vector<Tensor> means;
  for (const auto &[x] : nntidy::Prefetcher(loader, torch::kCUDA, &timer)) {
    static_cast<void>(work.mm(work));
    means.push_back(x.mean(1));
  }
  EXPECT_TRUE(close(torch::cat(means), torch::arange(256, torch::kFloat)));
  EXPECT_EQ(timer.times().steps, loader.size() - 1);
  EXPECT_GT(timer.times().transfer, 0);
}

TEST_F(Gpu, TheFusedUpdateMatchesTheCpus) {
  nn::Linear here(8, 8), there(8, 8);
  there->to(torch::kCUDA);
  nntidy::load_state_dict(there, nntidy::state_dict(here));
  const auto x = torch::randn({4, 8});
  for (nn::Linear model : {here, there}) {
    nntidy::FusedAdamW optimizer(model->parameters());
    for (int step = 0; step < 5; ++step) {
      optimizer.zero_grad();
      model(x.to(model->weight.device())).square().sum().backward();
      nntidy::clip_grad_norm_(model->parameters(), 1);
      optimizer.step();
    }
  }
  EXPECT_TRUE(close(here->weight, there->weight));
}

TEST_F(Gpu, AResumedRunHasTheSameBits) {
  SmallRun unbroken(torch::kCUDA);
  unbroken.fit({.epochs = 3});
  const auto stop = [](int64_t step) { TORCH_CHECK(step != 5, "stopped"); };
  EXPECT_REFUSED(SmallRun(torch::kCUDA)
                     .fit({.epochs = 3,
                           .checkpoint = folder / "run.pt",
                           .checkpoint_every = 1,
                           .on_update = stop}),
                 "stopped");
  SmallRun resumed(torch::kCUDA);
  resumed.fit({.epochs = 3, .checkpoint = folder / "run.pt"});
  EXPECT_TRUE(
      same(nntidy::state_dict(unbroken.net), nntidy::state_dict(resumed.net)));
}

TEST_F(Gpu, ARunWithCudnnsDropoutResumesExactly) {
  const auto run = [&](const char *name, int64_t stop_at) {
    torch::manual_seed(0);
    nn::LSTM model(nn::LSTMOptions(3, 8).num_layers(2).dropout(0.5));
    model->to(torch::kCUDA);
    optim::SGD optimizer(model->parameters(), 0.1);
    nntidy::fit(
        model, optimizer,
        nntidy::DataLoader(nntidy::TensorDataset(torch::randn({12, 5, 3})),
                           {.batch_size = 2, .workers = 2}),
        [&](Tensor x) { return std::get<0>(model(x)).square().mean(); },
        {.checkpoint = folder / name,
         .checkpoint_every = 2,
         .on_update = [=](int64_t step) {
           TORCH_CHECK(step != stop_at, "stopped");
         }});
    return nntidy::snapshot(model);
  };
  EXPECT_REFUSED(run("stopped.pt", 5), "stopped");
  EXPECT_TRUE(same(run("stopped.pt", 0), run("unbroken.pt", 0)));
}

TEST_F(Gpu, Float16WithAScalerEndsNearFloat32) {
  const auto last_loss = [](nntidy::FitOptions options) {
    SmallRun run(torch::kCUDA);
    run.net[2]->eval();
    nntidy::WeightAverage average(run.net, {.decay = 0.5});
    options.epochs = 3;
    options.average = &average;
    return run.fit(options).epochs.back().validation["loss"];
  };
  nntidy::GradScaler scaler({.init_scale = 256, .growth_interval = 4});
  EXPECT_NEAR(last_loss({.autocast = torch::kHalf, .scaler = &scaler}),
              last_loss({}), 0.05);
  EXPECT_EQ(scaler.get_scale(), 1024);
}

} // namespace
