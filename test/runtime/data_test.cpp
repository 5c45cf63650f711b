#include "host_device.h"
#include "support.h"

namespace data_test {
using namespace support;
using Data = Scratch;
using nntidy::DataLoader;
using nntidy::Prefetcher;
using nntidy::TensorDataset;

template <typename Batches> std::vector<Tensor> firsts(Batches &&batches) {
  std::vector<Tensor> all;
  for (auto &batch : batches)
    all.push_back(std::get<0>(batch));
  return all;
}

TEST_F(Data, KeepsOrderAndTheShortBatchByDefault) {
  const TensorDataset data(torch::arange(10), torch::arange(20).view({10, 2}));
  DataLoader loader(data, {.batch_size = 4});
  EXPECT_EQ(loader.size(), 3);
  EXPECT_TRUE(torch::cat(firsts(loader)).equal(torch::arange(10)));
  for (const auto &[x, y] :
       DataLoader(data, {.batch_size = 4, .shuffle = true}))
    EXPECT_TRUE(y.select(1, 0).equal(2 * x));
  DataLoader whole(data, {.batch_size = 4, .drop_last = true});
  EXPECT_EQ(whole.size(), 2);
  EXPECT_EQ(firsts(whole).size(), 2U);
  for (const auto &[x, y] : loader)
    x.zero_();
  EXPECT_TRUE(torch::cat(firsts(loader)).equal(torch::arange(10)));
}

TEST_F(Data, RefusesWhatWouldGiveNoBatch) {
  EXPECT_REFUSED(TensorDataset(torch::ones(3), torch::ones(4)), "[3] and [4]");
  EXPECT_REFUSED(DataLoader(TensorDataset(torch::ones(0))), "empty");
  EXPECT_REFUSED(DataLoader(TensorDataset(torch::ones(3)), {.batch_size = 0}),
                 "at least 1");
  EXPECT_REFUSED(DataLoader(TensorDataset(torch::ones(3)),
                            {.batch_size = 4, .drop_last = true}),
                 "3 rows give no batch");
  TensorDataset grown(torch::ones(3));
  DataLoader loader(&grown);
  grown = TensorDataset(torch::ones(4));
  EXPECT_REFUSED(loader.begin(),
                 "had 3 rows when its loader was built, and has 4");
}

struct Stock : torch::data::Dataset<Stock> {
  torch::data::Example<> get(size_t index) override {
    return {torch::full({2, 1, 1}, 1.0 * index), torch::full({}, index)};
  }
  std::optional<size_t> size() const override { return 3; }
};

struct Words {
  size_t size() const { return 3; }
  std::tuple<Tensor, int, std::string> get(int64_t index) const {
    return {torch::ones(index + 1), index, "word"};
  }
};

struct Padded {
  Tensor tokens, mask;
  auto tensors() { return std::tie(tokens, mask); }
};

TEST_F(Data, CollatesDatasetsOfTheUsers) {
  const auto batch =
      *DataLoader(std::make_shared<Stock>(), {.batch_size = 3}).begin();
  EXPECT_EQ(batch.data.sizes(), c10::IntArrayRef({3, 2, 1, 1}));
  EXPECT_TRUE(batch.target.equal(torch::arange(3)));

  using namespace torch::data::transforms;
  EXPECT_TRUE(DataLoader(Stock().map(Normalize<>(0, 1)), {.batch_size = 3})
                  .begin()
                  ->target.equal(batch.target));
  EXPECT_TRUE(DataLoader(Stock().map(Stack<>()), {.batch_size = 3})
                  .begin()
                  ->data.equal(batch.data));

  const auto [ones, label, words] = *DataLoader(Words()).begin();
  EXPECT_TRUE(label.equal(torch::zeros(1, torch::kLong)));
  EXPECT_THAT(words, ElementsAre("word"));

  DataLoader padded(Words(), {.batch_size = 3}, [](const auto &examples) {
    std::vector<Tensor> rows;
    rows.reserve(examples.size());
    for (const auto &example : examples)
      rows.push_back(std::get<0>(example));
    const auto tokens = torch::pad_sequence(rows, /*batch_first=*/true);
    return Padded{tokens, tokens > 0};
  });
  for (const Padded &each : Prefetcher(padded, host_device())) {
    EXPECT_EQ(each.mask.device(), host_device());
    EXPECT_EQ(each.mask.sum().item<int64_t>(), 6);
  }
}

struct Noisy {
  int64_t size() const { return 10; }
  std::array<Tensor, 1> gather(const Tensor &indices) const {
    return {indices + torch::rand(indices.sizes())};
  }
};

TEST_F(Data, ResumesAtEveryBatchThoughTheDatasetAndTheLoopBothDraw) {
  for (const c10::Device device : {c10::Device(torch::kCPU), host_device()})
    for (const bool own : {false, true}) {
      const auto rest = [&](const std::string &from,
                            std::vector<std::string> *saved) {
        DataLoader loader(
            Noisy(),
            {.batch_size = 4,
             .shuffle = true,
             .generator = own ? std::optional(nntidy::make_generator(1))
                              : std::nullopt});
        int epoch = 0;
        nntidy::Checkpoint checkpoint;
        checkpoint.add("loader", loader).add("epoch", epoch);
        if (!from.empty())
          checkpoint.load_bytes(from);
        std::vector<Tensor> seen{torch::empty(0)};
        for (; epoch < 2; ++epoch)
          for (const auto &[x] : Prefetcher(loader, device)) {
            seen.push_back(x.cpu() + torch::rand(1));
            if (saved)
              saved->push_back(checkpoint.to_bytes());
          }
        return torch::cat(seen);
      };
      std::vector<std::string> saved;
      const auto all = rest("", &saved);
      const std::array starts{4, 8, 10, 14, 18, 20};
      ASSERT_EQ(saved.size(), starts.size());
      for (size_t i = 0; i < saved.size(); ++i)
        EXPECT_TRUE(rest(saved[i], nullptr).equal(all.slice(0, starts[i])))
            << device << own << i;
    }
}

TEST_F(Data, ALoopThatIsLeftEarlyStartsAgain) {
  DataLoader loader(TensorDataset(torch::arange(6)), {.batch_size = 2});
  Prefetcher batches(loader, host_device());
  EXPECT_EQ((*batches.begin())[0].size(0), 2);
  EXPECT_TRUE(torch::cat(firsts(batches)).cpu().equal(torch::arange(6)));
  EXPECT_EQ(loader.position(), 0);
}

TEST_F(Data, ThePrefetcherWaitsRecordsAndReusesInOrder) {
  DataLoader loader(TensorDataset(torch::arange(7)), {.batch_size = 2});
  host_device_log() = {};
  std::vector<Tensor> batches;
  for (const auto &[x] : Prefetcher(loader, host_device())) {
    host_device_log().calls.emplace_back("BODY");
    batches.push_back(x);
  }
  EXPECT_EQ(c10::Join(", ", host_device_log().calls),
            "pinned copy on side, record on side, "
            "wait on main, record_stream on main, pinned copy on side, record "
            "on side, BODY, "
            "wait on main, record_stream on main, wait on host, pinned copy on "
            "side, record on side, BODY, "
            "wait on main, record_stream on main, wait on host, pinned copy on "
            "side, record on side, BODY, "
            "wait on main, record_stream on main, BODY");
  EXPECT_EQ(host_device_log().host_waits, 0);
  // Nothing read a batch in the loop, so a buffer that was reused early would show here.
  EXPECT_TRUE(torch::cat(batches).cpu().equal(torch::arange(7)));

  int64_t next = 0;
  for (const auto &[x] : Prefetcher(loader, host_device()))
    EXPECT_EQ(x.min().item<int64_t>(), std::exchange(next, next + 2));
}

struct Images {
  int64_t size() const { return 2; }
  Tensor gather(const Tensor &) const { return pixels.slice(2, 0, height); }
  int64_t height;
  Tensor pixels = torch::rand({2, 4, 5, 3}).permute({0, 3, 1, 2});
};

TEST_F(Data, ThePrefetcherKeepsTheLayoutAndOneStream) {
  host_device_log() = {};
  for (const int64_t height : {4, 3}) {
    const Images images{height};
    DataLoader loader(images);
    for (const Tensor &x : Prefetcher(loader, host_device())) {
      EXPECT_TRUE(x.is_contiguous(at::MemoryFormat::ChannelsLast));
      EXPECT_TRUE(x.cpu().equal(images.gather({})));
    }
  }
  EXPECT_LE(host_device_log().pool_streams, 1);
}

TEST_F(Data, ATimerWithoutAnIndexFollowsTheBatches) {
  DataLoader loader(TensorDataset(torch::arange(4)));
  nntidy::StepTimer timer(host_device().type());
  host_device_log() = {};
  firsts(Prefetcher(loader, host_device(), &timer));
  EXPECT_EQ(timer.times().steps, 3);
  EXPECT_EQ(host_device_log().unindexed_streams, 0);
}

TEST_F(Data, ADeviceThatFailsInASpanIsReportedAfterIt) {
  nntidy::StepTimer timer(host_device());
  {
    const auto span = timer.measure(nntidy::Phase::Compute);
    host_device_log().broken = true;
  }
  host_device_log() = {};
  EXPECT_REFUSED(timer.times(), "The device has failed");
}

TEST_F(Data, TheTimerReadsTheDevicesClock) {
  DataLoader loader(TensorDataset(torch::arange(10)), {.batch_size = 2});
  nntidy::StepTimer timer(host_device());
  EXPECT_REFUSED(timer.times(), "No step has been timed");
  host_device_log() = {.calls = {}, .copy_time = 5000};
  for ([[maybe_unused]] auto &batch : Prefetcher(loader, host_device(), &timer))
    host_device_log().clock += loader.position() == 1 ? 99000 : 3000;
  const auto times = timer.times();
  EXPECT_EQ(times.steps, 4);
  EXPECT_EQ(times.transfer, 5);
  EXPECT_EQ(times.compute, 3);
  EXPECT_EQ(times.ideal(), 5);
  EXPECT_EQ(times.bottleneck(), nntidy::Phase::Transfer);
  EXPECT_THAT(
      c10::str(times),
      HasSubstr("5000.00 ms if overlapped. The bottleneck is transfer"));

  nntidy::StepTimer on_cpu(torch::kCPU);
  firsts(Prefetcher(loader, torch::kCPU, &on_cpu));
  EXPECT_EQ(on_cpu.times().steps, 4);
  EXPECT_EQ(on_cpu.times().transfer, 0);
}

} // namespace data_test
