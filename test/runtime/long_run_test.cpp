#include "small_run.h"

namespace long_run_test {
using namespace support;
using LongRun = Scratch;

struct Stop {};

std::function<void(int64_t)> stop_at(int64_t last) {
  return [=](int64_t step) {
    if (step == last)
      throw Stop();
  };
}

std::vector<std::pair<int64_t, int64_t>>
entries_of(const nntidy::History &history) {
  std::vector<std::pair<int64_t, int64_t>> entries;
  entries.reserve(history.epochs.size());
  for (const nntidy::Epoch &epoch : history.epochs)
    entries.emplace_back(epoch.index, epoch.step);
  return entries;
}

using testing::Pair;

TEST_F(LongRun, EndsAfterMaxStepsAndValidatesInBetween) {
  EXPECT_THAT(entries_of(SmallRun().fit({.max_steps = 7})),
              ElementsAre(Pair(0, 3), Pair(1, 6), Pair(2, 7)));
  EXPECT_THAT(entries_of(SmallRun().fit({.epochs = 2, .max_steps = 7})),
              ElementsAre(Pair(0, 3), Pair(1, 6)));
  EXPECT_THAT(
      entries_of(SmallRun().fit({.epochs = 3, .validate_every = 2})),
      ElementsAre(Pair(0, 2), Pair(1, 4), Pair(1, 6), Pair(2, 8), Pair(2, 9)));
  EXPECT_REFUSED(SmallRun().fit({.max_steps = 10}),
                 "has 9 steps, and this run needs 10");
  EXPECT_REFUSED(SmallRun().fit({.max_steps = 0}),
                 "max_steps must be at least 1");

  SmallRun frozen;
  frozen.net[1]->eval();
  const auto spoil = [&](const nntidy::Epoch &) {
    frozen.net[3]->parameters()[1].detach().add_(torch::tensor({9, 0}));
  };
  EXPECT_THAT(entries_of(frozen.fit({.epochs = 3,
                                     .on_epoch = spoil,
                                     .patience = 1,
                                     .validate_every = 1})),
              ElementsAre(Pair(0, 1), Pair(0, 2)));
}

TEST_F(LongRun, GoesOnFromTheMiddleOfAPassWithMoreSteps) {
  const auto run = [&](int64_t steps) {
    return entries_of(
        SmallRun().fit({.checkpoint = folder / "run.pt", .max_steps = steps}));
  };
  run(4);
  EXPECT_EQ(run(4).size(), 2U);
  EXPECT_THAT(run(7),
              ElementsAre(Pair(0, 3), Pair(1, 4), Pair(1, 6), Pair(2, 7)));
}

TEST_F(LongRun, ResumesAfterAnyUpdateWithEveryOption) {
  const auto run = [&](int64_t name, int64_t last) {
    SmallRun small;
    nntidy::freeze(small.net, "0");
    nntidy::WeightAverage average(small.net,
                                  {.decay = 0.5, .use_buffers = true});
    nntidy::GradScaler scaler({.growth_interval = 2});
    const auto place = folder / c10::str(name);
    small.fit({.best = place / "best.pt",
               .checkpoint = place / "run.pt",
               .checkpoint_every = 3,
               .on_update = stop_at(last),
               .max_steps = 8,
               .validate_every = 2,
               .keep_checkpoints = 2,
               .trained_only = true,
               .average = &average,
               .autocast = torch::kBFloat16,
               .scaler = &scaler});
    std::map<std::string, std::string> files;
    for (const auto &file : std::filesystem::directory_iterator(place))
      files[file.path().filename()] = contents(file);
    return files;
  };
  const auto unbroken = run(0, 0);
  EXPECT_THAT(unbroken,
              ElementsAre(testing::Key("best.pt"), testing::Key("run.pt"),
                          testing::Key("run.step-000006.pt"),
                          testing::Key("run.step-000008.pt")));
  for (int64_t step = 1; step <= 8; ++step) {
    EXPECT_THROW(run(step, step), Stop);
    EXPECT_TRUE(run(step, 0) == unbroken) << step;
  }
}

TEST_F(LongRun, KeepsEarlierSavesAndRemovesNoOtherFile) {
  for (const char *name :
       {"run-1.pt", "run.step-1.pt", "run.step-000001.pt.txt"})
    std::ofstream(folder / name) << "mine";
  SmallRun().fit(
      {.epochs = 3, .checkpoint = folder / "run.pt", .keep_checkpoints = 2});
  EXPECT_EQ(files(), 6);
  EXPECT_EQ(nntidy::read_value(folder / "run.step-000006.pt", "step").as_int(),
            6);
  EXPECT_REFUSED(SmallRun().fit({.keep_checkpoints = 2}), "needs a path");
}

TEST_F(LongRun, SavesOnlyWhatTrainsAndChecksTheRest) {
  const auto path = folder / "run.pt";
  SmallRun run;
  nntidy::freeze(run.net, "[01]");
  const auto thaw_for_a_while = [&](int64_t step) {
    step == 1 ? nntidy::unfreeze(run.net, "1.bias")
              : nntidy::freeze(run.net, "1.bias");
  };
  run.fit({.checkpoint = path,
           .on_update = thaw_for_a_while,
           .trained_only = true});
  EXPECT_THAT(nntidy::read_state_dict(path, "model").keys(),
              ElementsAre("1.bias", "1.running_mean", "1.running_var",
                          "1.num_batches_tracked", "3.weight", "3.bias"));

  auto other = small_net();
  const auto before = nntidy::snapshot(other);
  EXPECT_REFUSED(nntidy::Checkpoint(other).load(path),
                 "'0.weight', '0.bias' are not what the saved run had frozen");
  EXPECT_TRUE(same(nntidy::state_dict(other), before));
  SmallRun again, flipped;
  const Tensor weight = flipped.net[0]->parameters()[0].detach();
  weight.copy_(weight.flip(0));
  EXPECT_REFUSED(nntidy::Checkpoint(flipped.net).load(path),
                 "'0.weight' are not");
  nntidy::Checkpoint(again.net).load(path);
  EXPECT_TRUE(same(nntidy::state_dict(again.net), nntidy::state_dict(run.net)));
}

TEST_F(LongRun, ValidationAndBestUseTheAverage) {
  SmallRun run, plain;
  torch::manual_seed(0);
  plain.fit({});
  nntidy::WeightAverage average(run.net, {.decay = 0.9});
  torch::manual_seed(0);
  const auto history =
      run.fit({.best = folder / "best.pt", .average = &average});
  EXPECT_TRUE(same(nntidy::state_dict(run.net), nntidy::state_dict(plain.net)));
  {
    const auto averaged = average.apply();
    EXPECT_REFUSED(average.update(), "End the scope");
    EXPECT_FALSE(
        same(nntidy::state_dict(run.net), nntidy::state_dict(plain.net)));
    EXPECT_TRUE(same(nntidy::state_dict(run.net),
                     nntidy::read_state_dict(folder / "best.pt", "model")));
    const auto step = [&](Tensor x, Tensor y) {
      return nntidy::cross_entropy(run.net->forward(x), y);
    };
    EXPECT_NEAR(nntidy::evaluate(run.net, run.validation, step)["loss"],
                history.best().validation["loss"], 1e-6);
  }
  EXPECT_REFUSED(SmallRun().fit({.average = &average}), "another model");
}

TEST_F(LongRun, AnAverageOfNarrowWeightsStillMovesAndMayStartLate) {
  nn::Linear model(1, 1);
  model->to(torch::kBFloat16);
  nntidy::WeightAverage average(model, {.decay = 0.999, .start = 1});
  for (const double value : {50, 1})
    model->bias.detach().fill_(value), average.update();
  model->bias.detach().fill_(2);
  for (int i = 0; i < 693; ++i)
    average.update();
  average.copy_to_model();
  EXPECT_EQ(model->bias.item<double>(), 1.5);
}

TEST_F(LongRun, SavedMetadataReachesTheCaller) {
  std::string seen;
  const auto run = [&](const char *id, int64_t epochs) {
    nntidy::Checkpoint extra;
    extra.metadata["id"] = id;
    const auto note = [&](const auto &metadata) {
      seen += metadata.at("id").as_string();
    };
    return SmallRun()
        .fit({.epochs = epochs,
              .checkpoint = folder / "run.pt",
              .extra = extra,
              .on_resume = note})
        .metadata.at("id")
        .as_string();
  };
  EXPECT_EQ(run("first", 1), "first");
  EXPECT_EQ(run("second", 2), "first");
  EXPECT_EQ(seen, "first");
}

TEST_F(LongRun, FreezeTakesGlobs) {
  Open model;
  model.register_module("blocks", nn::ModuleList(small_net(), small_net()));
  model.register_module("a[0]", nn::Linear(1, 1));
  model.register_module("a0", nn::Linear(1, 1));
  const auto frozen_by = [&](const char *pattern) {
    nntidy::unfreeze(model, "*");
    nntidy::freeze(model, pattern);
    std::vector<std::string> keys;
    for (const auto &item : model.named_parameters())
      if (!item->requires_grad())
        keys.push_back(item.key());
    return c10::Join(" ", keys);
  };
  EXPECT_EQ(
      frozen_by("blocks.?.3"),
      "blocks.0.3.weight blocks.0.3.bias blocks.1.3.weight blocks.1.3.bias");
  EXPECT_EQ(frozen_by("*.[01].bias"),
            "blocks.0.0.bias blocks.0.1.bias blocks.1.0.bias blocks.1.1.bias");
  EXPECT_EQ(frozen_by("a[0]"), "a[0].weight a[0].bias");
  EXPECT_REFUSED(frozen_by("*.gamma"), "no parameter under '*.gamma'");
}

} // namespace long_run_test
