#include "host_device.h"
#include "support.h"

namespace checkpoint_test {
using namespace support;
using Checkpoints = Scratch;
using MakeOptimizer = std::function<std::unique_ptr<optim::Optimizer>(
    std::vector<Tensor>, double lr)>;

template <typename Optimizer, typename Options>
MakeOptimizer with(Options options) {
  return [=](std::vector<Tensor> parameters, double lr) {
    return std::make_unique<Optimizer>(parameters, Options(options).lr(lr));
  };
}

TEST_F(Checkpoints, EachOptimizerGoesOnWithTheSameBitsInAnyOrder) {
  for (const MakeOptimizer &make :
       {with<optim::SGD>(optim::SGDOptions(0).momentum(0.9).nesterov(true)),
        with<optim::Adam>(optim::AdamOptions().amsgrad(true)),
        with<optim::AdamW>(optim::AdamWOptions()),
        with<nntidy::FusedAdamW>(optim::AdamWOptions()),
        with<optim::Adagrad>(optim::AdagradOptions().lr_decay(0.1)),
        with<optim::RMSprop>(
            optim::RMSpropOptions().centered(true).momentum(0.5)),
        with<optim::LBFGS>(optim::LBFGSOptions().max_iter(3).line_search_fn(
            "strong_wolfe"))}) {
    auto net = small_net(), resumed = small_net();
    const auto optimizer = make(net->parameters(), 0.01);
    one_update(net, *optimizer);
    one_update(net, *optimizer);
    nntidy::Checkpoint(net, *optimizer).save(folder / "run.pt");
    one_update(net, *optimizer);

    auto parameters = resumed->parameters();
    if (!dynamic_cast<optim::LBFGS *>(optimizer.get()))
      std::ranges::reverse(parameters);
    const auto other = make(parameters, 0.5);
    nntidy::Checkpoint(resumed, *other).load(folder / "run.pt");
    one_update(resumed, *other);
    EXPECT_TRUE(same(nntidy::state_dict(net), nntidy::state_dict(resumed)));
    EXPECT_EQ(other->defaults().get_lr(), 0.01);
  }
}

TEST_F(Checkpoints, HoldsCountersGeneratorsAndMetadataInMemory) {
  int epoch = 3;
  double best = 0.25;
  const auto generator = nntidy::make_generator(5);
  nntidy::Checkpoint checkpoint;
  checkpoint.add("epoch", epoch).add("best", best).add("noise", generator);
  checkpoint.metadata = {{"note", "é \"quoted\"\n"},
                         {"sizes", std::vector{2, 3}}};
  const std::string bytes = checkpoint.to_bytes();
  const auto own = torch::randn(3, generator), global = torch::randn(3);

  epoch = 0;
  best = 0;
  checkpoint.metadata = {{"old", true}};
  checkpoint.load_bytes(bytes);
  EXPECT_EQ(epoch, 3);
  EXPECT_EQ(best, 0.25);
  EXPECT_EQ(checkpoint.metadata.size(), 2U);
  EXPECT_EQ(checkpoint.metadata["note"].as_string(), "é \"quoted\"\n");
  EXPECT_TRUE(torch::randn(3, generator).equal(own) &&
              torch::randn(3).equal(global));
  EXPECT_REFUSED(checkpoint.add("epoch", epoch), "already has a part 'epoch'");
  EXPECT_REFUSED(checkpoint.add("random", epoch),
                 "already has a part 'random'");
}

TEST_F(Checkpoints, StateLandsOnTheModelsDeviceWithItsGenerator) {
  auto net = small_net(), moved = small_net();
  optim::Adam optimizer(net->parameters());
  one_update(net, optimizer);
  moved->to(host_device());
  optim::Adam other(moved->parameters());
  nntidy::Checkpoint checkpoint(moved, other);
  checkpoint.load_bytes(nntidy::Checkpoint(net, optimizer).to_bytes());
  ASSERT_EQ(other.state().size(), 6U);
  for (const auto &[key, state] : other.state())
    EXPECT_EQ(dynamic_cast<optim::AdamParamState &>(*state).exp_avg().device(),
              host_device());

  auto generator = at::globalContext().defaultGenerator(host_device());
  const auto bytes = checkpoint.to_bytes();
  const auto drawn = torch::randn(2, generator);
  checkpoint.load_bytes(bytes);
  EXPECT_TRUE(torch::randn(2, generator).equal(drawn));
}

TEST_F(Checkpoints, OneOptimizerMayTrainTwoModels) {
  nn::Linear a(2, 2), b(2, 2);
  optim::Adam optimizer(std::vector{a->weight, b->weight});
  EXPECT_REFUSED(nntidy::Checkpoint(a, optimizer).to_bytes(),
                 "not a parameter of the checkpoint's models");
  nntidy::Checkpoint checkpoint(a, optimizer);
  const Value saved =
      nntidy::from_bytes(checkpoint.add("critic", b).to_bytes(), "optimizer");
  EXPECT_EQ(
      saved["param_groups"].as_list()[0]["params"].as_list()[1].as_string(),
      "critic.weight");
}

TEST_F(Checkpoints, AFailedLoadChangesNoPart) {
  auto net = small_net();
  optim::AdamW optimizer(net->parameters(), 0.1);
  nntidy::StepLR schedule(optimizer, 1), chained(optimizer, 1);
  nntidy::DataLoader loader(nntidy::TensorDataset(torch::ones(4))),
      longer(nntidy::TensorDataset(torch::ones(5)));
  const auto whole = [&](nntidy::Stateful &data) {
    return nntidy::Checkpoint(net, optimizer)
        .add("schedule", schedule)
        .add("chained", chained)
        .add("loader", data);
  };
  const auto saved = whole(loader).to_bytes();
  one_update(net, optimizer);
  schedule.step();
  const auto before = whole(longer).to_bytes();
  EXPECT_REFUSED(whole(longer).load_bytes(saved),
                 "part 'loader': The loader was saved with rows = 4");
  EXPECT_EQ(whole(longer).to_bytes(), before);
  int absent = 0;
  EXPECT_REFUSED(whole(loader).add("absent", absent).load_bytes(saved),
                 "There is no 'absent'");
  EXPECT_EQ(whole(longer).to_bytes(), before);
}

TEST_F(Checkpoints, SaysWhatDoesNotFit) {
  auto net = small_net();
  optim::Adam adam(net->parameters()), split(net->parameters()),
      partial(net[0]->parameters());
  optim::AdamW adamw(net->parameters());
  nntidy::exempt_from_decay(split);
  const auto saved = nntidy::Checkpoint(net, adam).to_bytes();
  EXPECT_REFUSED(nntidy::Checkpoint(net, adamw).load_bytes(saved),
                 "saved from Adam, and this optimizer is AdamW");
  EXPECT_REFUSED(nntidy::Checkpoint(net, split).load_bytes(saved),
                 "1 parameter groups, and this optimizer 2");
  EXPECT_REFUSED(nntidy::Checkpoint(net, partial).load_bytes(saved),
                 "No saved group");
  EXPECT_REFUSED(nntidy::Checkpoint(small_net(6)).load_bytes(saved),
                 "Wrong shapes");
  EXPECT_REFUSED(nntidy::Checkpoint(net).load_bytes(
                     nntidy::to_bytes(nntidy::state_dict(net))),
                 "use load_state_dict");
  EXPECT_REFUSED(nntidy::Checkpoint().load_bytes(nntidy::to_bytes(Value::Dict{
                     {"format", "nntidy-checkpoint"}, {"version", 2}})),
                 "Upgrade nntidy");
}

struct SignOptions : optim::OptimizerCloneableOptions<SignOptions> {};

struct Sign : optim::Optimizer {
  explicit Sign(std::vector<Tensor> parameters)
      : Optimizer(std::move(parameters), std::make_unique<SignOptions>()) {}
  Tensor step(LossClosure) override { return {}; }
};

struct SavedSign : Sign, nntidy::Stateful {
  using Sign::Sign;
  Value state_dict() const override { return steps; }
  void load_state_dict(const Value &state) override { steps = state.as_int(); }
  Tensor step(LossClosure) override { return torch::tensor(++steps); }
  int64_t steps = 0;
};

TEST_F(Checkpoints, AnOptimizerOfTheUsersSavesItself) {
  const auto net = small_net();
  Sign unknown(net->parameters());
  EXPECT_REFUSED(nntidy::Checkpoint(net, unknown).to_bytes(),
                 "Derive it from nntidy::Stateful");
  SavedSign first(net->parameters()), second(net->parameters());
  first.steps = 4;
  nntidy::Checkpoint()
      .add("optimizer", second)
      .load_bytes(nntidy::Checkpoint(net, first).to_bytes());
  EXPECT_EQ(second.steps, 4);
  nntidy::audit(net, second, [&] { return net->parameters()[0].sum(); },
                {.out = nullptr});
  EXPECT_EQ(second.steps, 4);
}

TEST_F(Checkpoints, ASaveSetsTheDevicesGeneratorAsALoadDoes) {
  nn::Linear model(1, 1);
  model->to(host_device());
  host_device_log() = {};
  static_cast<void>(nntidy::Checkpoint(model).to_bytes());
  EXPECT_EQ(host_device_log().reseeds, 1);
}

} // namespace checkpoint_test
