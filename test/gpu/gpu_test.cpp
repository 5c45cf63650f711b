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

} // namespace
