#include "small_gan.h"

namespace update_test {
using namespace support;
using Updates = Scratch;
using nntidy::DataLoader;

struct Stop {};

TEST_F(Updates, SeveralTakeTurnsAsInALoopOfOnesOwn) {
  SmallGan fitted, own;
  const auto history =
      fitted.fit(DataLoader(fitted.data, {.batch_size = 4}), {.epochs = 2});
  EXPECT_THAT(history.epochs[1].train.keys(),
              testing::UnorderedElementsAre("critic/loss", "generator/loss"));

  DataLoader loader(own.data, {.batch_size = 4});
  for (int64_t epoch = 0, step = 0; epoch < 2; ++epoch)
    for (const auto &[real] : loader) {
      own.critic_optimizer.zero_grad();
      own.critic_loss(real).backward();
      nntidy::clip_grad_norm_(own.critic->parameters(), 0.1);
      own.critic_optimizer.step();
      if (step++ % 2 != 0)
        continue;
      own.generator_optimizer.zero_grad();
      own.generator_loss().backward();
      own.generator_optimizer.step();
      own.decay.step();
    }
  EXPECT_TRUE(same(nntidy::state_dict(fitted), nntidy::state_dict(own)));
}

TEST_F(Updates, SeveralResumeAndShareAScalerAndGroups) {
  const auto run = [&](int64_t name, int64_t last) {
    SmallGan gan;
    nntidy::GradScaler scaler({.growth_interval = 2});
    const auto stop = [=](int64_t step) {
      if (step == last)
        throw Stop();
    };
    gan.fit(DataLoader(gan.data, {.batch_size = 4, .shuffle = true}),
            {.epochs = 2,
             .accumulate = 2,
             .checkpoint = folder / c10::str(name),
             .checkpoint_every = 1,
             .on_update = stop,
             .scaler = &scaler});
    EXPECT_EQ(scaler.get_scale(), 4 * 65536);
    return nntidy::snapshot(gan);
  };
  const auto unbroken = run(0, 0);
  for (int64_t step = 1; step <= 4; ++step) {
    EXPECT_THROW(run(step, step), Stop);
    EXPECT_TRUE(same(run(step, 0), unbroken)) << step;
  }
}

TEST_F(Updates, OneThatHadNoTurnIsNotTheBest) {
  SmallGan gan;
  const auto history =
      gan.fit(DataLoader(gan.data, {.batch_size = 11}), {.epochs = 2});
  EXPECT_THAT(history.epochs[1].train.keys(), ElementsAre("critic/loss"));
  EXPECT_FALSE(history.epochs[1].best);
}

class Fitting : public Scratch {
protected:
  nntidy::History fit(nntidy::Update &update,
                      const nntidy::FitOptions &options = {}) {
    return nntidy::fit(model, update, loader, step, options);
  }

  nn::Linear model{1, 1};
  optim::SGD optimizer{model->parameters(), 0.1};
  DataLoader<nntidy::TensorDataset<1>> loader{
      nntidy::TensorDataset(torch::arange(4.0).view({4, 1})),
      {.batch_size = 4}};
  std::function<Tensor(Tensor)> step = [this](Tensor x) {
    return (model(x) - 2 * x).square().mean();
  };
};

TEST_F(Fitting, AnUpdateOfOnesOwnMayRunTheStepManyTimes) {
  struct Search : nntidy::Update {
    using Update::Update;
    void run(const Forward &forward) override {
      optimizer().step([&] {
        optimizer().zero_grad();
        const nntidy::Mean loss = forward();
        EXPECT_TRUE(backward(loss));
        return loss.value;
      });
    }
  };
  const double before = step((*loader.begin())[0]).item<double>();
  optim::LBFGS lbfgs(model->parameters());
  Search search(lbfgs);
  EXPECT_NEAR(fit(search).epochs[0].train["loss"], before, 1e-6);
  EXPECT_NEAR(model->weight.item<double>(), 2, 1e-3);
  nntidy::Update plain(lbfgs);
  EXPECT_REFUSED(fit(plain), "cannot step LBFGS");
}

TEST_F(Fitting, AStepOfOnesOwnSeesUnscaledGradientsAndIsSaved) {
  struct Watching : nntidy::Update, nntidy::Stateful {
    using Update::Update;
    void step() override {
      seen += optimizer().param_groups()[0].params()[1].grad().item<double>();
    }
    Value state_dict() const override { return seen; }
    void load_state_dict(const Value &state) override {
      seen = state.as_double();
    }
    double seen = 0;
  } plain(optimizer), scaled(optimizer), resumed(optimizer);
  nntidy::GradScaler scaler;
  fit(plain);
  fit(scaled, {.checkpoint = folder / "run.pt", .scaler = &scaler});
  fit(resumed,
      {.epochs = 2, .checkpoint = folder / "run.pt", .scaler = &scaler});
  EXPECT_NE(plain.seen, 0);
  EXPECT_EQ(scaled.seen, plain.seen);
  EXPECT_EQ(resumed.seen, 2 * plain.seen);
}

TEST_F(Fitting, RefusesUpdatesThatDoNotAddUp) {
  nntidy::Update first(optimizer), second(optimizer),
      rare(optimizer, {.every = 2});
  EXPECT_REFUSED(nntidy::fit(model, {first, second}, loader, std::tuple(step)),
                 "there are 1 for 2");
  EXPECT_REFUSED(
      nntidy::fit(model, {first, second}, loader, std::tuple(step, step)),
      "Two updates have the name ''");
  nntidy::Update named(optimizer, {.name = "named"});
  EXPECT_REFUSED(nntidy::fit(model, {first, named}, loader,
                             std::tuple(step, step), {.accumulate = 2}),
                 "would mix their gradients");
  EXPECT_REFUSED(fit(rare), "every = 1");
  EXPECT_REFUSED(fit(first, {.clip_norm = 1}), "among its own options");
}

} // namespace update_test
