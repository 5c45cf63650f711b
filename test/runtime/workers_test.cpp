// `races/` runs these under ThreadSanitizer too.
#include "support.h"

#include <latch>
#include <thread>

namespace workers_test {
using namespace support;
using Workers = Scratch;
using nntidy::DataLoader;

/// Draws in each of LibTorch's usual ways, and takes uneven time.
struct Augmented {
  int64_t size() const { return 23; }
  Tensor get(int64_t index) const {
    std::this_thread::sleep_for(std::chrono::microseconds(index * 37 % 300));
    return torch::cat({torch::full(1, index), torch::rand(1), torch::randn(20),
                       torch::randperm(3), torch::randint(9, 1),
                       torch::dropout(torch::ones(4), 0.5, true),
                       torch::rand_like(torch::ones(1)),
                       torch::ones(5).multinomial(1)});
  }
};

template <typename Loader> Tensor two_passes(Loader &loader) {
  std::vector<Tensor> seen;
  for (int pass = 0; pass < 2; ++pass)
    for (const Tensor &batch : loader)
      seen.push_back(batch + torch::rand(1) * (pass > 0));
  return torch::cat(seen);
}

Tensor batches_with(int64_t workers) {
  torch::manual_seed(1);
  DataLoader loader(Augmented(),
                    {.batch_size = 4, .shuffle = true, .workers = workers});
  return two_passes(loader);
}

TEST_F(Workers, AnyNumberGivesTheSameBatches) {
  const Tensor one = batches_with(1);
  for (const int64_t workers : {2, 3, 16})
    EXPECT_TRUE(batches_with(workers).equal(one)) << workers;
  const Tensor first_pass = one.slice(0, 0, 23);
  EXPECT_TRUE(first_pass.select(1, 0).equal(
      batches_with(0).slice(0, 0, 23).select(1, 0)));
  EXPECT_EQ(std::get<0>(at::_unique(first_pass.select(1, 1))).numel(), 23);
}

TEST_F(Workers, DrawOtherNumbersInEachPassAndNoneOfTheLoops) {
  DataLoader loader(Augmented(), {.batch_size = 23, .workers = 2});
  const auto after_a_pass = [&](auto &each) {
    torch::manual_seed(0);
    static_cast<void>(*each.begin());
    return torch::rand(1);
  };
  DataLoader plain(nntidy::TensorDataset(torch::ones(3)));
  EXPECT_TRUE(after_a_pass(loader).equal(after_a_pass(plain)));
  const Tensor first = *loader.begin(), second = *loader.begin();
  EXPECT_FALSE(first.equal(second));
}

template <typename Work> struct Calling {
  int64_t size() const { return 40; }
  Tensor gather(const Tensor &indices) const {
    work(indices[0].item<int64_t>());
    return indices.clone();
  }
  Work work;
};
template <typename Work> Calling(Work) -> Calling<Work>;

TEST_F(Workers, RunAtOnceAndOnlySoFarAhead) {
  std::latch together(3), full(7);
  std::atomic<int64_t> made = 0;
  const auto work = [&](int64_t index) {
    if (index < 3)
      together.arrive_and_wait();
    if (++made <= 7)
      full.count_down();
  };
  DataLoader loader(Calling{work}, {.workers = 3});
  for (const Tensor &batch : loader) {
    if (loader.position() == 1) {
      full.wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    EXPECT_EQ(batch.item<int64_t>(), loader.position() - 1);
    EXPECT_LE(made, loader.position() + 6);
  }
  EXPECT_EQ(made, 40);
}

TEST_F(Workers, AnExceptionComesInItsTurnWithItsType) {
  const auto work = [](int64_t index) {
    if (index >= 5)
      throw std::out_of_range(std::to_string(index));
  };
  DataLoader loader(Calling{work}, {.workers = 4});
  for (int pass = 0; pass < 2; ++pass) {
    int64_t batches = 0;
    const auto read = [&] {
      for ([[maybe_unused]] const Tensor &batch : loader)
        ++batches;
    };
    EXPECT_THAT(read,
                testing::ThrowsMessage<std::out_of_range>(testing::StrEq("5")));
    EXPECT_EQ(batches, 5);
  }
}

TEST_F(Workers, ResumeAtEveryBatchWithAnotherNumber) {
  const auto rest = [](int64_t workers, const std::string &from,
                       std::vector<std::string> &saved) {
    DataLoader loader(Augmented(),
                      {.batch_size = 6, .shuffle = true, .workers = workers});
    int epoch = 0;
    nntidy::Checkpoint checkpoint;
    checkpoint.add("loader", loader).add("epoch", epoch);
    if (!from.empty())
      checkpoint.load_bytes(from);
    Value::List seen;
    for (; epoch < 2; ++epoch)
      for (const Tensor &batch : loader) {
        seen.emplace_back(batch + torch::rand(1));
        saved.push_back(checkpoint.to_bytes());
      }
    return seen;
  };
  std::vector<std::string> saved, unused;
  const Value::List all = rest(3, "", saved);
  ASSERT_EQ(saved.size(), 8U);
  for (size_t i = 0; i < saved.size(); ++i)
    EXPECT_TRUE(
        same(Value(rest(2, saved[i], unused)).tensors(),
             Value(Value::List(all.begin() + i + 1, all.end())).tensors()))
        << i;
}

TEST_F(Workers, StopWhenTheLoaderIsLeftMovedOrDestroyed) {
  struct Rows {
    int64_t size() const { return std::ssize(values); }
    int64_t get(int64_t index) const { return values.at(index); }
    std::vector<int64_t> values = std::vector<int64_t>(50, 1);
  };
  for (int round = 0; round < 20; ++round) {
    DataLoader first(Rows(), {.workers = 4});
    first.begin();
    auto moved = std::move(first);
    moved.begin();
    auto copy = moved;
    copy.begin();
    copy = moved;
    int64_t sum = 0;
    for (const Tensor &batch : copy)
      sum += batch.item<int64_t>();
    EXPECT_EQ(sum, 50);
    moved.begin();
  }
  EXPECT_REFUSED(DataLoader(Rows(), {.workers = -1}), "from 0 to 1024");
  EXPECT_REFUSED(DataLoader(Rows(), {.prefetch_factor = 0}), "from 1 to 1024");
}

TEST_F(Workers, FitEndsTheSameWithAnyNumber) {
  const auto run = [](int64_t workers) {
    torch::manual_seed(0);
    nn::Sequential net{nn::Dropout(), nn::Linear(32, 1)};
    optim::SGD optimizer(net->parameters(), 1e-4);
    const nntidy::LoaderOptions options{
        .batch_size = 4, .shuffle = true, .workers = workers};
    nntidy::fit(net, optimizer, DataLoader(Augmented(), options),
                DataLoader(Augmented(), options),
                [&](Tensor x) { return net->forward(x).square().mean(); },
                {.max_steps = 9, .validate_every = 4});
    return nntidy::snapshot(net);
  };
  EXPECT_TRUE(same(run(1), run(4)));
}

} // namespace workers_test
