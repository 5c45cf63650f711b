// Files that released versions wrote must open, whole, for good. Never rewrite those
// in stored/. For a new version of a format, add a folder with DISABLED_Write.
#include "../runtime/small_run.h"

namespace {
using namespace support;

/// One of each optimizer and scheduler.
struct EveryPart {
  EveryPart() {
    for (const auto &[name, optimizer] : optimizers)
      checkpoint.add(name, *optimizer);
    checkpoint.add("step", step).add("cycle", cycle).add("sequence", sequence);
    checkpoint.add("count", count).add("generator", nntidy::make_generator(4));
  }

  nn::Sequential net = small_net(2);
  std::map<std::string, std::shared_ptr<optim::Optimizer>> optimizers{
      {"sgd", std::make_shared<optim::SGD>(
                  net->parameters(), optim::SGDOptions(0.1).momentum(0.9))},
      {"adam", std::make_shared<optim::Adam>(
                   net->parameters(), optim::AdamOptions().amsgrad(true))},
      {"adagrad", std::make_shared<optim::Adagrad>(net->parameters())},
      {"rmsprop",
       std::make_shared<optim::RMSprop>(
           net->parameters(), optim::RMSpropOptions().centered(true))},
      {"lbfgs", std::make_shared<optim::LBFGS>(
                    net->parameters(), optim::LBFGSOptions().max_iter(3))}};
  nntidy::StepLR step{*optimizers["sgd"], 1};
  nntidy::OneCycleLR cycle{*optimizers["rmsprop"], 0.01, 10};
  nntidy::LinearLR linear{*optimizers["adam"]};
  nntidy::MultiStepLR drops{*optimizers["adam"], {1, 2}};
  nntidy::CosineAnnealingLR cosine{*optimizers["adam"], 4};
  nntidy::SequentialLR sequence{
      *optimizers["adam"], {linear, drops, cosine}, {1, 4}};
  int count = 0;
  nntidy::Checkpoint checkpoint{net};
};

/// A run on a stream, with a named update, a scaler, an average and a frozen layer.
nntidy::History long_run(const char *checkpoint, int64_t steps) {
  SmallRun run;
  nntidy::freeze(run.net, "1");
  nntidy::Update update(run.optimizer,
                        {.name = "main", .scheduler = &run.scheduler});
  nntidy::WeightAverage average(run.net, {.decay = 0.5});
  nntidy::GradScaler scaler({.growth_interval = 2});
  const auto draw = [] {
    return std::optional(
        std::tuple(torch::randn({4, 3}), torch::arange(4) % 2));
  };
  const auto step = [&](Tensor x, Tensor y) {
    return nntidy::classification(run.net->forward(x), y);
  };
  return nntidy::fit(run.net, update, nntidy::StreamLoader(draw),
                     run.validation, step,
                     {.checkpoint = checkpoint,
                      .max_steps = steps,
                      .validate_every = 4,
                      .trained_only = true,
                      .average = &average,
                      .scaler = &scaler});
}

const nntidy::StateDict weights{
    {"layer.weight", torch::arange(6.0).view({2, 3})},
    {"layer.steps", torch::tensor(7)}};

TEST(Stored, DISABLED_Write) {
  nntidy::write_state_dict(weights, "weights.pt");
  nntidy::write_state_dict(weights, "weights.safetensors");
  const auto stop = [](int64_t step) { TORCH_CHECK(step != 5, "stopped"); };
  EXPECT_REFUSED(SmallRun().fit({.epochs = 3,
                                 .checkpoint = "fit.pt",
                                 .checkpoint_every = 1,
                                 .on_update = stop}),
                 "stopped");
  long_run("long-run.pt", 4);
  EveryPart parts;
  for (const auto &[name, optimizer] : parts.optimizers)
    one_update(parts.net, *optimizer);
  for (nntidy::Scheduler *scheduler : std::vector<nntidy::Scheduler *>{
           &parts.step, &parts.cycle, &parts.sequence})
    scheduler->step();
  parts.count = 3;
  parts.checkpoint.metadata = {{"note", "é"}};
  parts.checkpoint.save("parts.pt");
}

TEST(Stored, Weights) {
  EXPECT_TRUE(same(nntidy::read_state_dict("weights.pt"), weights));
  EXPECT_TRUE(same(nntidy::read_state_dict("weights.safetensors"), weights));
}

TEST(Stored, EveryPartIsRestored) {
  EveryPart parts;
  parts.checkpoint.load("parts.pt");
  const auto text = [](const Value &value) {
    std::map<std::string, std::string> leaves;
    value.for_each_leaf([&](const std::string &key, const Value &leaf) {
      leaves[key] = c10::str(leaf);
    });
    return leaves;
  };
  const Value stored = nntidy::read_value("parts.pt"),
              again = nntidy::from_bytes(parts.checkpoint.to_bytes());
  EXPECT_EQ(parts.count, 3);
  EXPECT_EQ(text(again), text(stored));
  EXPECT_TRUE(same(again.tensors(), stored.tensors()));
}

TEST(Stored, ARunGoesOnFromTheMiddleOfAnEpoch) {
  const auto unbroken = SmallRun().fit({.epochs = 3});
  int updates = 0;
  const auto resumed = SmallRun().fit(
      {.epochs = 3, .checkpoint = "fit.pt", .on_update = [&](int64_t) {
         ++updates;
       }});
  EXPECT_EQ(updates, 5);
  ASSERT_EQ(resumed.epochs.size(), 3U);
  for (size_t i = 0; i < 3; ++i)
    EXPECT_NEAR(resumed.epochs[i].train["loss"],
                unbroken.epochs[i].train["loss"], 1e-4);
}

TEST(Stored, ALongRunGoesOnInItsStream) {
  const auto unbroken = long_run("", 8), resumed = long_run("long-run.pt", 8);
  ASSERT_EQ(resumed.epochs.size(), 2U);
  EXPECT_NEAR(resumed.epochs[1].train["main/loss"],
              unbroken.epochs[1].train["main/loss"], 1e-4);
  EXPECT_EQ(nntidy::read_value("long-run.pt", "scaler.scale").as_double(),
            16 * 65536);
}

} // namespace
