// Each rank runs these at once. The lit tests here start them.
#include "../runtime/host_device.h"
#include "../runtime/small_gan.h"

#include <torch/script.h>

#include <csignal>
#include <thread>

namespace {
using namespace support;
using nntidy::DataLoader;
using nntidy::TensorDataset;

class Ranks : public testing::Test {
protected:
  Ranks() { torch::manual_seed(0); }

  void expect_same_everywhere(const Value &value) {
    for (const Value &other : group.all_gather(value))
      EXPECT_EQ(nntidy::to_bytes(other), nntidy::to_bytes(value));
  }

  static void expect_close(const nntidy::StateDict &found,
                           const nntidy::StateDict &wanted) {
    ASSERT_EQ(found.keys(), wanted.keys());
    for (const auto &item : found)
      EXPECT_TRUE(close(item.value(), wanted[item.key()])) << item.key();
  }

  /// All ranks' rows, batch by batch.
  template <typename Loader> std::vector<Tensor> rows_seen(Loader &&loader) {
    std::vector<Tensor> seen;
    for (const auto &[rows] : loader) {
      EXPECT_EQ(rows.defined() ? rows.size(0) : 0, loader.batch_rows());
      seen.push_back(
          torch::cat(Value(group.all_gather(rows)).tensors().values()));
    }
    return seen;
  }

  /// Buckets of a few numbers, so that there are many.
  nntidy::ProcessGroup group{
      {.timeout = std::chrono::seconds(120), .bucket_megabytes = 2e-5}};
};

TEST_F(Ranks, ShareTensorsValuesAndErrors) {
  const int64_t size = group.size();
  const Tensor strided = torch::ones({2, 4}).t().slice(0, 0, 4, 2);
  group.all_reduce(strided);
  EXPECT_TRUE(strided.eq(size).all().item<bool>());
  const Tensor flag = torch::full({}, group.rank() == 0, torch::kBool);
  group.broadcast(flag);
  EXPECT_TRUE(flag.item<bool>());
  EXPECT_EQ(group.all_gather(std::string(group.rank(), 'x'))
                .back()
                .as_string()
                .size(),
            size - 1);
  EXPECT_EQ(group.on_rank_zero([&] { return group.rank() + 7; }).as_int(), 7);
  EXPECT_REFUSED(
      group.on_rank_zero([] { return nntidy::read_value("absent.pt"); }),
      "Cannot read 'absent.pt'");
  EXPECT_REFUSED(group.all_reduce(torch::ones(1, torch::kShort)),
                 "cannot sum int16");
  EXPECT_REFUSED(group.broadcast(nn::Linear(2, 1 + group.rank())),
                 "The ranks' models differ: 'bias' is \"float32 [1]");
  EXPECT_REFUSED(DataLoader(TensorDataset(torch::ones(5 + group.rank())),
                            {.group = &group})
                     .begin(),
                 "'rows' is 5 on rank 0, and 6 on rank 1");
}

struct Numbers {
  int64_t size() const { return 11; }
  std::tuple<int64_t> get(int64_t index) const { return index; }
};

TEST_F(Ranks, ALoaderSplitsEachBatchThoughTheSeedsDiffer) {
  for (const int64_t workers : {0, 2}) {
    std::vector<Tensor> wanted;
    torch::manual_seed(0);
    for (const auto &[rows] :
         DataLoader(Numbers(), {.batch_size = 5, .shuffle = true}))
      wanted.push_back(rows);
    torch::manual_seed(group.rank());
    const auto seen = rows_seen(DataLoader(Numbers(), {.batch_size = 5,
                                                       .shuffle = true,
                                                       .workers = workers,
                                                       .group = &group}));
    EXPECT_TRUE(same(Value(seen).tensors(), Value(wanted).tensors()));
  }
}

struct Stock : torch::data::Dataset<Stock> {
  torch::data::Example<> get(size_t index) override {
    return {torch::full({1}, 1.0 * index), torch::zeros({})};
  }
  std::optional<size_t> size() const override { return 11; }
};

TEST_F(Ranks, AStreamIsSplitOrSharded) {
  const Warnings caught;
  torch::manual_seed(group.rank());
  nntidy::StreamLoader shuffled(
      torch::data::make_data_loader(
          Stock().map(torch::data::transforms::Stack<>()), 5),
      {.group = &group});
  Tensor counts = torch::zeros(11, torch::kLong);
  for (const auto &batch : shuffled)
    counts += batch.data.flatten().to(torch::kLong).bincount({}, 11);
  group.all_reduce(counts);
  EXPECT_TRUE(counts.eq(1).all().item<bool>());

  using Batches = std::vector<std::array<Tensor, 1>>;
  const Batches own(group.rank() + 1, {torch::full({2}, group.rank() + 1)});
  const auto seen =
      rows_seen(nntidy::StreamLoader(own, {.group = &group, .sharded = true}));
  EXPECT_EQ(std::ssize(seen), group.size());
  EXPECT_EQ(torch::cat(seen).numel(), group.size() * (group.size() + 1));
  EXPECT_THAT(caught.all, IsEmpty());

  EXPECT_REFUSED(rows_seen(nntidy::StreamLoader(own, {.group = &group})),
                 "batch 1 has 2 rows on one, and is missing on another");
  rows_seen(nntidy::StreamLoader(Batches{{torch::ones(2)}},
                                 {.group = &group, .sharded = true}));
  if (group.rank() == 0) {
    EXPECT_THAT(caught.all,
                ElementsAre(HasSubstr("first batches differ"),
                            HasSubstr("first batches are the same")));
  }
}

TEST_F(Ranks, AStreamThatDrawsAsItReadsIsSplitWithItsLists) {
  torch::manual_seed(group.rank());
  int batches = 0;
  nntidy::StreamLoader drawn(
      [&] {
        const Tensor rows = torch::randperm(5, torch::kLong);
        const int64_t *data = rows.const_data_ptr<int64_t>();
        return batches++ < 4 ? std::optional(std::tuple(
                                   rows, std::vector(data, data + 5)))
                             : std::nullopt;
      },
      {.group = &group});
  for (const auto &[rows, listed] : drawn) {
    EXPECT_TRUE(rows.equal(at::tensor(listed)));
    const Tensor counts = rows.bincount({}, 5);
    group.all_reduce(counts);
    EXPECT_TRUE(counts.eq(1).all().item<bool>());
    torch::rand(1 + group.rank());
  }
  const std::vector<std::vector<Tensor>> sequences{
      std::vector(4, torch::ones({6, 2}))};
  EXPECT_REFUSED(nntidy::StreamLoader(sequences, {.group = &group}).begin(),
                 "may be its rows or its columns");
}

TEST_F(Ranks, AWrappedLoaderKeepsItsGroupAndOptionsMustAgree) {
  nn::Linear model(1, 1);
  optim::SGD optimizer(model->parameters(), 0.1);
  const auto loader = std::make_shared<DataLoader<TensorDataset<1>>>(
      TensorDataset(torch::arange(6.0).view({6, 1})),
      nntidy::LoaderOptions{.batch_size = 6, .group = &group});
  nntidy::Prefetcher batches(loader, torch::kCPU);
  EXPECT_EQ(nntidy::evaluate(model, loader,
                             [](Tensor x) { return x.mean(); })["loss"],
            2.5);
  EXPECT_REFUSED(nntidy::Accumulator(optimizer, 1, batches),
                 "needs the model too");
  EXPECT_REFUSED(nntidy::fit(model, optimizer, loader,
                             [&](Tensor x) { return model(x).mean(); },
                             {.best = group.rank() == 0 ? "best.pt" : ""}),
                 "'best' is \"given\" on rank 0");
}

TEST_F(Ranks, AShareMayBeMaskedWholeOrMissAStepThatFreezes) {
  const Warnings caught;
  const auto x = torch::arange(7.0).view({7, 1});
  const auto run = [&](nntidy::ProcessGroup *among) {
    torch::manual_seed(0);
    nn::Linear first(1, 1), second(1, 1);
    nn::Sequential both(first, second);
    optim::SGD one(first->parameters(), 0.01),
        other(second->parameters(), 0.01);
    nntidy::Update a(one, {.name = "a"}), b(other);
    const auto training = [&](const char *key) {
      return [&both, key](Tensor rows) {
        nntidy::freeze(both);
        nntidy::unfreeze(both, key);
        const Tensor mask = rows > 2;
        return nntidy::Mean((both->forward(rows).square() * mask).sum() /
                                mask.sum(),
                            mask.sum());
      };
    };
    nntidy::fit(both, {a, b},
                DataLoader(TensorDataset(x), {.batch_size = 6, .group = among}),
                std::tuple(training("0"), training("1")), {.epochs = 2});
    return nntidy::snapshot(both);
  };
  expect_close(run(&group), run(nullptr));
}

TEST_F(Ranks, AScriptsBufferIsSharedThoughItIsAssignedTo) {
  torch::jit::Module script("Script");
  script.register_attribute("training", c10::BoolType::get(), true);
  script.register_parameter("gain", torch::ones(1, torch::requires_grad()),
                            false);
  script.register_buffer("mean", torch::zeros({}));
  script.define("def forward(self, x):\n  self.mean = self.mean + x.mean()\n  "
                "return x * self.gain\n");
  optim::SGD optimizer(nntidy::unique_parameters(script), 0.1);
  nntidy::fit(script, optimizer,
              DataLoader(TensorDataset(torch::randn({18, 1})),
                         {.batch_size = 6, .group = &group}),
              [&](Tensor x) { return script.forward({x}).toTensor().mean(); });
  expect_same_everywhere(nntidy::state_dict(script));
}

/// Has a branch that few rows take, one that none takes, and a layer that runs
/// twice. It cannot take an empty batch.
struct Awkward : nn::Module {
  Tensor forward(const Tensor &x) {
    Tensor hidden = stem(x).view({x.size(0), -1}).tanh();
    const Tensor far = x.select(1, 0).gt(1.2).unsqueeze(1);
    if (far.any().item<bool>())
      hidden = hidden + rare(hidden) * far;
    return again(hidden + table(x.argmax(1)));
  }

  nn::Linear stem = register_module("stem", nn::Linear(3, 3));
  nn::Linear rare = register_module("rare", nn::Linear(3, 3));
  nn::Linear never = register_module("never", nn::Linear(3, 3));
  nn::Embedding table =
      register_module("table", nn::Embedding(nn::EmbeddingOptions(3, 3)));
  nn::Linear again = register_module("again", stem);
};

TEST_F(Ranks, FitGivesOneProcesssResult) {
  const auto x = torch::randn({21, 3}),
             y = torch::randint(3, {21}, torch::kLong);
  y.slice(0, 0, 21, 3).fill_(-100);
  const auto weights =
      nn::functional::CrossEntropyFuncOptions().weight(torch::rand(3) + 0.5);
  const auto run = [&](nntidy::ProcessGroup *among, int64_t accumulate,
                       bool stream) {
    torch::manual_seed(among ? among->rank() : 0);
    Awkward model;
    nntidy::freeze(model, "table");
    optim::SGD optimizer(
        nntidy::unique_parameters(model),
        optim::SGDOptions(0.3).momentum(0.5).weight_decay(0.1));
    nntidy::exempt_from_decay(optimizer);
    const nntidy::LoaderOptions options{
        .batch_size = 5, .shuffle = true, .group = among};
    DataLoader train(TensorDataset(x, y), options),
        validation(TensorDataset(x, y), options);
    std::vector<std::array<Tensor, 2>> pieces;
    for (int64_t start = 0; start < 21; start += 5)
      pieces.push_back(
          {x.slice(0, start, start + 5), y.slice(0, start, start + 5)});
    nntidy::GradScaler scaler;
    const auto fit = [&](auto &&loader) {
      return nntidy::fit(
          model, optimizer, loader, validation,
          [&](Tensor a, Tensor b) {
            return nntidy::classification(model.forward(a), b, weights);
          },
          {.epochs = 3,
           .clip_norm = 0.5,
           .accumulate = accumulate,
           .on_epoch = [&](const auto &) { nntidy::unfreeze(model); },
           .scaler = &scaler});
    };
    const auto history =
        stream ? fit(nntidy::StreamLoader(pieces, {.group = among}))
               : fit(train);
    auto result = nntidy::snapshot(model);
    for (const nntidy::Epoch &epoch : history.epochs)
      result.insert(c10::str(epoch.step),
                    at::tensor({epoch.train["loss"], epoch.train["accuracy"],
                                epoch.validation["loss"], 1.0 * epoch.best}));
    return result;
  };
  const Warnings caught;
  for (const int64_t accumulate : {1, 2, 3})
    for (const bool stream : {false, true}) {
      SCOPED_TRACE(c10::str(accumulate, stream));
      const auto together = run(&group, accumulate, stream);
      expect_same_everywhere(together);
      expect_close(together, run(nullptr, accumulate, stream));
    }
  EXPECT_THAT(caught.all,
              testing::AllOf(testing::SizeIs(6),
                             testing::Each(HasSubstr("trains alone"))));
}

TEST_F(Ranks, SeveralUpdatesGiveOneProcesssResult) {
  const Warnings caught;
  SmallGan together, alone;
  together.fit(DataLoader(together.data, {.batch_size = 5, .group = &group}),
               {.epochs = 2});
  alone.fit(DataLoader(alone.data, {.batch_size = 5}), {.epochs = 2});
  expect_close(nntidy::state_dict(together), nntidy::state_dict(alone));
}

TEST_F(Ranks, ALoopOfOnesOwnWorksOnAnotherDeviceAndWithEmptyShares) {
  const auto x = torch::randn({7, 3});
  const auto run = [&](nntidy::ProcessGroup *among, c10::Device device) {
    torch::manual_seed(among ? among->rank() : 0);
    nn::Linear model(3, 2);
    model->to(device);
    optim::SGD optimizer(model->parameters(), 0.1);
    DataLoader loader(TensorDataset{x}, {.batch_size = 3, .group = among});
    if (among) {
      EXPECT_REFUSED(nntidy::Accumulator(optimizer, 2, loader),
                     "needs the model too");
    }
    nntidy::Accumulator accumulator(optimizer, 2, loader, model);
    nntidy::Metrics metrics;
    for (const auto &[rows] : nntidy::Prefetcher(loader, device)) {
      const nntidy::Mean loss(model(rows).square().mean(), rows.size(0));
      metrics.add("loss", loss);
      if (accumulator.backward(loss)) {
        optimizer.step();
        optimizer.zero_grad();
      }
    }
    if (among)
      metrics.all_reduce(*among);
    auto result = nntidy::snapshot(model);
    result.insert("loss", at::tensor({metrics.read()["loss"]}));
    return result;
  };
  const Warnings caught;
  expect_close(run(&group, host_device()), run(nullptr, torch::kCPU));
}

/// Counts the sums that this thread asks for, as Gloo's threads begin them.
struct CountedSums {
  static inline std::atomic<int64_t> sums = 0;

  CountedSums() { sums = 0; }
  CountedSums(const CountedSums &) = delete;
  ~CountedSums() { at::removeCallback(handle); }

  at::CallbackHandle handle = at::addThreadLocalCallback(
      at::RecordFunctionCallback([](const at::RecordFunction &call)
                                     -> std::unique_ptr<at::ObserverContext> {
        sums += std::string_view(call.name()) == "gloo:all_reduce";
        return nullptr;
      }));
};

TEST_F(Ranks, BucketsLeaveDuringBackwardAndOnceForAGroup) {
  nn::Linear first(8, 8), second(8, 8);
  nn::Sequential model(first, second);
  optim::SGD optimizer(model->parameters(), 0.1);
  DataLoader loader(TensorDataset(torch::randn({24, 8})),
                    {.batch_size = 4, .group = &group});
  nntidy::Accumulator accumulator(optimizer, 3, loader, model);
  std::vector<int64_t> halfway, whole;
  for (const auto &[x] : loader) {
    const CountedSums counted;
    const Tensor hidden = first(x);
    hidden.register_hook([&](const Tensor &) {
      for (int i = 0; i < 6000 && loader.at_end() && CountedSums::sums == 0;
           ++i)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      halfway.push_back(CountedSums::sums);
    });
    static_cast<void>(accumulator.backward({second(hidden).mean(), 1}));
    whole.push_back(CountedSums::sums);
  }
  // The first group also checks that the ranks agree.
  EXPECT_THAT(std::vector(halfway.begin() + 3, halfway.end()),
              ElementsAre(0, 0, testing::Gt(0)));
  EXPECT_THAT(std::vector(whole.begin() + 3, whole.end()),
              ElementsAre(0, 0, 4));
}

/// The run of twin.py.
TEST(Together, AsPythonDoes) {
  nntidy::ProcessGroup group;
  torch::manual_seed(5);
  const auto x = torch::randn({48, 3});
  torch::manual_seed(group.rank());
  auto net = small_net();
  optim::SGD optimizer(net->parameters(), optim::SGDOptions(0.1).momentum(0.9));
  nntidy::fit(net, optimizer,
              DataLoader(TensorDataset(x, x.sum(1).gt(0).to(torch::kLong)),
                         {.batch_size = 8, .group = &group}),
              [&](Tensor a, Tensor b) {
                return nntidy::cross_entropy(net->forward(a), b);
              },
              {.epochs = 3, .clip_norm = 0.5, .accumulate = 2});
  const auto wanted = nntidy::read_state_dict("python.pt");
  for (const auto &item : nntidy::state_dict(net))
    EXPECT_TRUE(close(item.value(), wanted[item.key()])) << item.key();
}

int64_t number_in(const char *variable, int64_t otherwise) {
  const char *text = std::getenv(variable);
  return text ? std::stoll(text) : otherwise;
}

/// Rank $VICTIM gets $SIGNAL after update $AT. Each rank has a folder, dropout
/// masks and a counter of its own.
TEST(Together, InTheseFolders) {
  nntidy::ProcessGroup group(
      {.timeout = std::chrono::seconds(number_in("TIMEOUT", 120))});
  const std::filesystem::path folder = c10::str("rank", group.rank());
  torch::manual_seed(5);
  const auto x = torch::randn({42, 3});
  const TensorDataset data(x, x.sum(1).gt(0).to(torch::kLong));
  torch::manual_seed(group.rank());
  auto net = small_net();
  nntidy::FusedAdamW optimizer(net->parameters(), 0.05);
  nntidy::WeightAverage average(net, {.decay = 0.5});
  int64_t counter = 0;
  const auto strike = [&](int64_t step) {
    counter += group.rank() + 1;
    if (group.rank() == number_in("VICTIM", -1) && step == number_in("AT", 0))
      std::raise(static_cast<int>(number_in("SIGNAL", SIGKILL)));
  };
  const auto history = nntidy::fit(
      net, optimizer,
      DataLoader(
          data,
          {.batch_size = 9, .shuffle = true, .workers = 2, .group = &group}),
      DataLoader(data, {.batch_size = 10}),
      [&](Tensor a, Tensor b) {
        return nntidy::classification(net->forward(a), b);
      },
      {.epochs = 3,
       .accumulate = 2,
       .best = folder / "best.pt",
       .checkpoint = folder / "run.pt",
       .checkpoint_every = 2,
       .extra = nntidy::Checkpoint().add("counter", counter),
       .tensorboard = folder / "logs",
       .on_update = strike,
       .keep_checkpoints = 1,
       .average = &average});
  std::cout << "counted " << counter << ", best " << history.best().index
            << " with " << history.best().validation["loss"] << '\n';
}

} // namespace
