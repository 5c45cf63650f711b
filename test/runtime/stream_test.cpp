#include "host_device.h"
#include "support.h"

namespace stream_test {
using namespace support;
using Streams = Scratch;

struct Stop {};

struct Points : torch::data::Dataset<Points> {
  torch::data::Example<> get(size_t index) override {
    return {x[index], y[index]};
  }
  std::optional<size_t> size() const override { return 18; }

  Tensor x = torch::randn({18, 3}, nntidy::make_generator(1));
  Tensor y = x.sum(1).gt(0).to(torch::kLong);
};

template <typename Sampler = torch::data::samplers::RandomSampler>
auto stock_loader(size_t workers) {
  return torch::data::make_data_loader<Sampler>(
      Points().map(torch::data::transforms::Stack<>()),
      torch::data::DataLoaderOptions(4).workers(workers));
}

auto ordered_loader(size_t workers) {
  return stock_loader<torch::data::samplers::SequentialSampler>(workers);
}

/// Five batches, drawn from the global generator, and its place among them.
struct Cursor : nntidy::Stateful {
  std::optional<std::tuple<Tensor, Tensor>> operator()() {
    ++reads;
    if (++next % 6 == 0)
      return std::nullopt;
    return {{torch::randn({4, 3}) + 0.1 * next, torch::arange(4) % 2}};
  }
  Value state_dict() const override { return next; }
  void load_state_dict(const Value &state) override { next = state.as_int(); }

  int64_t next = 0, reads = 0;
};

/// A range whose batches depend on the pass, and on draws as it is read.
struct Passes : nntidy::Stateful {
  Value state_dict() const override { return passes; }
  void load_state_dict(const Value &state) override { passes = state.as_int(); }

  struct Iterator {
    std::tuple<Tensor, Tensor> operator*() const {
      return {torch::randn({4, 3}) + offset + at, torch::arange(4) % 2};
    }
    void operator++() { ++at; }
    bool operator!=(std::default_sentinel_t) const { return at < 5; }
    int64_t offset, at = 0;
  };

  Iterator begin() { return {++passes}; }
  std::default_sentinel_t end() const { return {}; }

  int64_t passes = 0;
};

template <typename Train, typename Validation>
nntidy::StateDict train_on(Train &&train, Validation &&validation,
                           nntidy::FitOptions options, bool dropout = true) {
  torch::manual_seed(0);
  auto net = small_net();
  if (!dropout)
    net[2]->eval();
  optim::Adam optimizer(net->parameters(), 0.05);
  options.epochs = 2;
  options.accumulate = 2;
  const auto history = nntidy::fit(
      net, optimizer, train, validation,
      [&](Tensor x, Tensor y) {
        return nntidy::classification(net->forward(x), y);
      },
      options);
  auto state = nntidy::snapshot(net);
  for (const auto &epoch : history.epochs)
    state.insert(c10::str(epoch.index, " at ", epoch.step),
                 at::tensor({epoch.train["loss"], epoch.validation["loss"]}));
  return state;
}

TEST_F(Streams, LibTorchsLoaderTrainsAsOursDoes) {
  const Points points;
  const auto ours = [&] {
    return nntidy::DataLoader(nntidy::TensorDataset(points.x, points.y),
                              {.batch_size = 4});
  };
  const auto wanted = train_on(ours(), ours(), {}, false);
  EXPECT_TRUE(wanted.contains("1 at 6"));
  EXPECT_TRUE(
      same(train_on(ordered_loader(3), *ordered_loader(0), {}, false), wanted));
}

TEST_F(Streams, ARunOnAStreamResumesAfterAnyUpdate) {
  const auto check = [&](const std::string &name, const auto &make) {
    const auto run = [&](int64_t file, int64_t stop_at) {
      const auto stop = [=](int64_t step) {
        if (step == stop_at)
          throw Stop();
      };
      return train_on(make(), stock_loader(0),
                      {.checkpoint = folder / c10::str(name, file),
                       .checkpoint_every = 1,
                       .on_update = stop});
    };
    const auto unbroken = run(0, 0);
    for (int64_t step = 1; step <= 6; ++step) {
      EXPECT_THROW(run(step, step), Stop);
      EXPECT_TRUE(same(run(step, 0), unbroken)) << name << step;
    }
  };
  check("threads", [] { return stock_loader(2); });
  check("plain", [] { return stock_loader(0); });
  check("stateful", [] { return nntidy::StreamLoader(Cursor()); });
  const Warnings caught;
  check("range", [] { return Passes(); });
  EXPECT_THAT(caught.all, IsEmpty());
}

TEST_F(Streams, EachPassDrawsOtherNumbersAndAnUnrepeatableOneIsNamed) {
  nntidy::StreamLoader noise([] { return std::optional(torch::rand(2)); });
  const Tensor first = *noise.begin(), second = *noise.begin();
  EXPECT_FALSE(first.equal(second));

  int next = 0;
  nntidy::StreamLoader counting(
      [&] { return std::optional(torch::full(2, ++next)); });
  counting.begin();
  counting.load_state_dict(counting.state_dict());
  const Warnings caught;
  counting.begin();
  EXPECT_THAT(caught.all, ElementsAre(HasSubstr("may lose or repeat rows")));
}

TEST_F(Streams, LibTorchsLoaderGivesAPlainLoopsOrderAndOutlivesAShortRun) {
  auto loader = stock_loader(2);
  train_on(loader, stock_loader(0), {.max_steps = 1});
  std::vector<Tensor> plain, wrapped;
  torch::manual_seed(1);
  for (int pass = 0; pass < 2; ++pass)
    for (const auto &batch : *loader)
      plain.push_back(batch.data);
  torch::manual_seed(1);
  for (int pass = 0; pass < 2; ++pass)
    for (const auto &batch : nntidy::Prefetcher(loader, torch::kCPU))
      wrapped.push_back(batch.data);
  EXPECT_TRUE(torch::cat(wrapped).equal(torch::cat(plain)));
  EXPECT_REFUSED(train_on(loader, *loader, {.validate_every = 1}),
                 "a loader of its own");
}

TEST_F(Streams, AStatefulOneIsNotReadAgainThoughItWasFetchedAhead) {
  const auto rest = [](const std::string &from,
                       std::vector<std::string> &saved) {
    Cursor cursor;
    nntidy::StreamLoader loader(&cursor);
    nntidy::Checkpoint checkpoint;
    checkpoint.add("loader", loader);
    if (!from.empty())
      checkpoint.load_bytes(from);
    std::vector<Tensor> seen{torch::empty({0, 3})};
    for (const auto &[x, y] : nntidy::Prefetcher(loader, host_device())) {
      seen.push_back(x.cpu() + torch::rand(1));
      saved.push_back(checkpoint.to_bytes());
    }
    EXPECT_EQ(cursor.reads, std::ssize(seen));
    return torch::cat(seen);
  };
  std::vector<std::string> saved, unused;
  const Tensor all = rest("", saved);
  ASSERT_EQ(saved.size(), 5U);
  for (size_t i = 0; i < saved.size(); ++i)
    EXPECT_TRUE(rest(saved[i], unused).equal(all.slice(0, 4 * (i + 1)))) << i;
}

TEST_F(Streams, EvaluationCountsRowsWhetherStackedOrNot) {
  nn::Identity model;
  const auto wanted = Points().x.mean().item<double>();
  EXPECT_NEAR(nntidy::evaluate(
                  model, stock_loader(2),
                  [](Tensor x, Tensor) { return x.mean(); },
                  host_device())["loss"],
              wanted, 1e-6);
  const auto unstacked =
      [](const std::vector<torch::data::Example<>> &examples) {
        return nntidy::DefaultCollate()(examples).data.mean();
      };
  EXPECT_NEAR(nntidy::evaluate(model,
                               torch::data::make_data_loader(Points(), 4),
                               unstacked)["loss"],
              wanted, 1e-6);
  const auto pieces = Points().x.split(5);
  EXPECT_NEAR(nntidy::evaluate(model, pieces,
                               [](Tensor x) { return x.mean(); })["loss"],
              wanted, 1e-6);
}

TEST_F(Streams, TheAccumulatorCountsForItselfAndFinishesAShortGroup) {
  nn::Linear model(3, 2);
  optim::SGD optimizer(model->parameters(), 0.1);
  const Points all;
  auto loader = ordered_loader(2);
  nntidy::Accumulator accumulator(optimizer, 3, loader);
  const auto expect_rows = [&](int64_t from, int64_t to) {
    const Tensor whole = nntidy::cross_entropy(model(all.x.slice(0, from, to)),
                                               all.y.slice(0, from, to));
    EXPECT_TRUE(close(model->weight.grad(),
                      torch::autograd::grad({whole}, {model->weight})[0]));
    optimizer.zero_grad();
  };
  for (int pass = 0; pass < 2; ++pass) {
    for (auto &batch : nntidy::Prefetcher(loader, torch::kCPU))
      if (accumulator.backward(
              nntidy::cross_entropy(model(batch.data), batch.target)))
        expect_rows(0, 12);
    ASSERT_TRUE(accumulator.finish());
    expect_rows(12, 18);
    EXPECT_FALSE(accumulator.finish());
  }

  nntidy::StreamLoader stream(ordered_loader(0));
  nntidy::Accumulator forgetful(optimizer, 3, stream);
  const auto pass = [&] {
    for (auto &batch : stream)
      static_cast<void>(forgetful.backward({model(batch.data).mean(), 1}));
  };
  pass();
  EXPECT_REFUSED(pass(), "step if finish() returns true");
}

TEST_F(Streams, OneThatIsSpentOrTooShortIsAnError) {
  const auto limited = [](int batches) {
    return nntidy::StreamLoader([batches]() mutable {
      return batches-- > 0 ? std::optional(std::tuple(torch::randn({4, 3}),
                                                      torch::arange(4) % 2))
                           : std::nullopt;
    });
  };
  EXPECT_REFUSED(train_on(limited(3), stock_loader(0), {}),
                 "no batch in epoch 1");
  nntidy::FitOptions options{.checkpoint = folder / "run.pt", .max_steps = 2};
  train_on(limited(100), stock_loader(0), options);
  options.max_steps = 3;
  EXPECT_REFUSED(train_on(limited(3), stock_loader(0), options),
                 "had read 4 batches of its stream, and this one ends after 3");
}

} // namespace stream_test
