#include "host_device.h"
#include "small_run.h"

namespace fit_test {
using namespace support;
using Fit = Scratch;

struct Stop {};

TEST_F(Fit, ARunStoppedAfterAnyUpdateEndsWithTheSameFiles) {
  for (const c10::Device device : {c10::Device(torch::kCPU), host_device()}) {
    const auto run = [&](const std::string &name, int64_t stop_at) {
      const auto stop = [=](int64_t step) {
        if (step == stop_at)
          throw Stop();
      };
      SmallRun(device).fit({.epochs = 3,
                            .best = folder / (name + "-best.pt"),
                            .checkpoint = folder / (name + ".pt"),
                            .checkpoint_every = 1,
                            .on_update = stop});
      return contents(folder / (name + ".pt")) +
             contents(folder / (name + "-best.pt"));
    };
    const auto unbroken = run(device.str(), 0);
    for (int64_t stop_at = 1; stop_at <= 9; ++stop_at) {
      const auto name = c10::str(device, stop_at);
      EXPECT_THROW(run(name, stop_at), Stop);
      EXPECT_TRUE(run(name, 0) == unbroken) << name;
    }
  }
}

TEST_F(Fit, KeepsHistoryTheBestEpochAndExtraParts) {
  int calls = 0;
  nntidy::Checkpoint extra;
  extra.add("calls", calls).metadata["note"] = "mine";
  SmallRun run;
  run.net[1]->eval();
  const auto history =
      run.fit({.epochs = 3,
               .maximize = true,
               .best = folder / "best.pt",
               .checkpoint = folder / "run.pt",
               .extra = extra,
               .on_epoch = [&](const nntidy::Epoch &) { ++calls; }});
  ASSERT_EQ(history.epochs.size(), 3U);
  EXPECT_EQ(history.epochs[2].step, 9);
  EXPECT_TRUE(run.net->is_training() && !run.net[1]->is_training());
  const auto loss = [](const nntidy::Epoch &epoch) {
    return epoch.validation["loss"];
  };
  EXPECT_EQ(history.best().index,
            std::ranges::max(history.epochs, {}, loss).index);

  const Value best = nntidy::read_value(folder / "best.pt", "metadata");
  EXPECT_EQ(best["epoch"].as_int(), history.best().index);
  EXPECT_EQ(best["loss"].as_double(), loss(history.best()));
  EXPECT_EQ(best["note"].as_string(), "mine");
  EXPECT_EQ(nntidy::read_value(folder / "run.pt", "calls").as_int(), 3);
}

struct Augmented {
  int64_t size() const { return 6; }
  Tensor gather(const Tensor &indices) const {
    return torch::randn({indices.numel(), 3}, noise);
  }
  at::Generator noise = nntidy::make_generator(2);
};

TEST_F(Fit, ResumesADatasetsOwnGeneratorAndWhatACallbackChanged) {
  const auto run = [&](const char *name, int64_t stop_at) {
    torch::manual_seed(0);
    auto net = small_net();
    net->to(host_device());
    nntidy::freeze(net, "0");
    optim::SGD optimizer(net->parameters(), 0.1);
    const Augmented data;
    const auto change = [&](int64_t step) {
      if (step == 1) {
        nntidy::unfreeze(net);
        net[2]->eval();
      }
      if (step == stop_at)
        throw Stop();
    };
    nntidy::fit(net, optimizer, nntidy::DataLoader(data, {.batch_size = 2}),
                [&](Tensor x) { return net->forward(x).square().mean(); },
                {.epochs = 2,
                 .checkpoint = folder / name,
                 .checkpoint_every = 1,
                 .extra = nntidy::Checkpoint().add("noise", data.noise),
                 .on_update = change});
    return nntidy::snapshot(net);
  };
  EXPECT_THROW(run("stopped.pt", 3), Stop);
  EXPECT_TRUE(same(run("stopped.pt", 0), run("unbroken.pt", 0)));
}

class Line : public Scratch {
protected:
  nntidy::History fit(optim::Optimizer &with,
                      const nntidy::FitOptions &options) {
    return nntidy::fit(
        model, with, loader,
        [&](Tensor x) { return (model(x) - target).square().mean(); }, options);
  }

  nn::Linear model{1, 1};
  optim::SGD optimizer{model->parameters(), 0.1};
  nntidy::DataLoader<nntidy::TensorDataset<1>> loader{
      nntidy::TensorDataset(torch::ones({4, 1})), {.batch_size = 2}};
  double target = 3;
};

TEST_F(Line, StepsAnEpochSchedulerAndRunsOutOfPatience) {
  nntidy::StepLR halt(optimizer, 2, 0);
  const auto history =
      fit(optimizer, {.epochs = 50, .epoch_scheduler = &halt, .patience = 2});
  EXPECT_EQ(history.epochs.size(), 5U);
  EXPECT_EQ(history.best().index, 2);
  EXPECT_EQ(history.epochs[0].lr, 0.1);
  EXPECT_EQ(history.epochs[1].lr, 0);
}

TEST_F(Line, ASchedulerThatIsSteppedTwiceIsNeverSaved) {
  nntidy::StepLR decay(optimizer, 2);
  const auto again = [&](const auto &) { decay.step(); };
  const auto path = folder / "run.pt";
  EXPECT_REFUSED(fit(optimizer, {.scheduler = &decay,
                                 .checkpoint = path,
                                 .checkpoint_every = 1,
                                 .on_update = again}),
                 "fit steps its scheduler,");
  EXPECT_EQ(nntidy::read_value(path, "step").as_int(), 0);
  EXPECT_REFUSED(fit(optimizer, {.epoch_scheduler = &decay, .on_epoch = again}),
                 "fit steps its epoch_scheduler,");
  EXPECT_REFUSED(
      fit(optimizer, {.scheduler = &decay, .epoch_scheduler = &decay}),
      "only one option");

  const Value start = decay.state_dict();
  const auto restart = [&](const auto &) { decay.load_state_dict(start); };
  EXPECT_NO_THROW(
      fit(optimizer, {.epochs = 2, .scheduler = &decay, .on_epoch = restart}));
}

TEST_F(Line, ACycleThatIsTooShortIsRefusedBeforeTraining) {
  const auto before = nntidy::snapshot(model);
  nntidy::LinearLR warm_up(optimizer);
  nntidy::OneCycleLR cycle(optimizer, 0.1, 4);
  nntidy::SequentialLR both(optimizer, {warm_up, cycle}, {2});
  const auto run = [&](int64_t epochs) {
    fit(optimizer, {.epochs = epochs,
                    .scheduler = &both,
                    .checkpoint = folder / "run.pt"});
  };
  EXPECT_REFUSED(run(4), "has 6 steps, and this run needs 8");
  EXPECT_TRUE(same(before, nntidy::state_dict(model)));
  EXPECT_EQ(files(), 0);

  const Warnings caught;
  run(1);
  EXPECT_REFUSED(run(4), "has 6 steps, and this run needs 8");
  run(3);
  EXPECT_EQ(both.steps_taken(), 6);
  EXPECT_THAT(caught.all, IsEmpty());
}

TEST_F(Line, WarnsOfACycleThatCountsBatchesAndNotUpdates) {
  nntidy::OneCycleLR cycle(optimizer, 0.1, 3 * loader.size());
  const Warnings caught;
  fit(optimizer, {.epochs = 3, .scheduler = &cycle, .accumulate = 2});
  EXPECT_THAT(caught.all, ElementsAre(HasSubstr("ends after 3 of them")));
}

TEST_F(Line, ALossThatIsNotFiniteHarmsNeitherWeightsNorFile) {
  const auto spoil = [&](int64_t step) { target = step < 3 ? 3 : NAN; };
  EXPECT_REFUSED(fit(optimizer, {.epochs = 3,
                                 .checkpoint = folder / "run.pt",
                                 .checkpoint_every = 1,
                                 .on_update = spoil}),
                 "The loss is ");
  EXPECT_TRUE(same(nntidy::read_state_dict(folder / "run.pt", "model"),
                   nntidy::state_dict(model)));
  EXPECT_EQ(nntidy::read_value(folder / "run.pt", "step").as_int(), 3);
}

TEST_F(Line, AWeightThatIsNotFiniteIsNeverSavedOrReturned) {
  model->bias.register_hook(
      [](const Tensor &gradient) { return gradient * INFINITY; });
  EXPECT_REFUSED(
      fit(optimizer, {.checkpoint = folder / "run.pt", .checkpoint_every = 1}),
      "A weight is not finite");
  EXPECT_EQ(nntidy::read_value(folder / "run.pt", "step").as_int(), 0);
  model->reset_parameters();
  EXPECT_REFUSED(fit(optimizer, {.accumulate = 2}), "A weight is not finite");
}

TEST_F(Line, WarnsOfAnUnownedParameterAndClipsAGroupThatIsAddedLater) {
  optim::SGD partial(std::vector{model->weight}, 1);
  const auto before = model->bias.item<double>();
  const auto change = [&](const nntidy::Epoch &epoch) {
    EXPECT_TRUE(model->is_training());
    model->eval();
    if (epoch.index == 0)
      nntidy::add_group(partial, {model->bias}, optim::SGDOptions(1));
  };
  const Warnings caught;
  fit(partial, {.epochs = 2, .clip_norm = 0.01, .on_epoch = change});
  EXPECT_THAT(caught.all, ElementsAre(HasSubstr("does not have 'bias'")));
  EXPECT_NEAR(model->bias.item<double>(), before + 0.011, 0.01);
}

TEST_F(Line, SaysWhichEditsAResumeUndoes) {
  fit(optimizer, {.checkpoint = folder / "run.pt"});
  const Warnings caught;
  fit(optimizer, {.epochs = 2, .checkpoint = folder / "run.pt"});
  EXPECT_THAT(caught.all, IsEmpty());
  optim::SGD slower(model->parameters(), 0.001);
  nntidy::freeze(model, "bias");
  fit(slower, {.epochs = 3, .checkpoint = folder / "run.pt"});
  EXPECT_THAT(
      caught.all,
      ElementsAre(HasSubstr("rates (0.1), and not this program's (0.001)"),
                  HasSubstr("frozen parameters")));
  EXPECT_REFUSED(
      fit(optimizer, {.monitor = "error", .checkpoint = folder / "run.pt"}),
      "monitor = \"loss\"");
}

TEST_F(Line, RefusesARunThatCouldNotLearnOrBeSaved) {
  optim::SGD empty(std::vector<Tensor>{}, 0.1),
      foreign(small_net()->parameters(), 0.1),
      doubled(std::vector{model->bias, model->bias}, 0.1);
  nntidy::StepLR other(foreign, 1);
  const auto before = nntidy::snapshot(model);
  EXPECT_REFUSED(fit(empty, {}), "empty");
  EXPECT_REFUSED(fit(foreign, {}), "none of the model's");
  EXPECT_REFUSED(fit(doubled, {}), "step it twice");
  EXPECT_REFUSED(fit(optimizer, {.scheduler = &other}), "another optimizer");
  EXPECT_REFUSED(fit(optimizer, {.monitor = "f1"}), "Is a higher 'f1' better?");
  EXPECT_REFUSED(fit(optimizer, {.best = folder / "a.pt",
                                 .checkpoint = folder / "./a.pt"}),
                 "same file");
  EXPECT_REFUSED(fit(optimizer, {.checkpoint = file_with("") / "run.pt"}),
                 "Cannot write");
  EXPECT_REFUSED(fit(optimizer, {.checkpoint = file_with("not a checkpoint")}),
                 "Cannot read");
  EXPECT_TRUE(same(before, nntidy::state_dict(model)));
  fit(optimizer, {.checkpoint = folder / "run.pt"});
  EXPECT_REFUSED(
      fit(optimizer, {.accumulate = 2, .checkpoint = folder / "run.pt"}),
      "accumulate = 1");
  EXPECT_REFUSED(fit(optimizer, {.monitor = "accuracy"}),
                 "no score 'accuracy'");
}

TEST_F(Line, RefusesProtectedFilesBeforeTraining) {
  using std::filesystem::perms;
  const auto run = folder / "run.pt", best = folder / "best.pt";
  std::filesystem::create_symlink("run.pt", folder / "link.pt");
  EXPECT_REFUSED(
      fit(optimizer, {.best = folder / "link.pt", .checkpoint = run}),
      "same file");

  fit(optimizer, {.best = best, .checkpoint = folder / "link.pt"});
  EXPECT_TRUE(is_symlink(folder / "link.pt"));
  const auto before = nntidy::snapshot(model);
  permissions(best, perms::owner_read);
  EXPECT_REFUSED(fit(optimizer, {.best = best}), "best.pt': it is read-only");
  permissions(run, perms::owner_read);
  EXPECT_REFUSED(fit(optimizer, {.epochs = 2, .checkpoint = run}),
                 "run.pt': it is read-only");
  EXPECT_TRUE(same(before, nntidy::state_dict(model)));

  // A run that has ended only reads.
  EXPECT_EQ(fit(optimizer, {.best = best, .checkpoint = run}).epochs.size(),
            1U);
}

TEST_F(Line, OverfittingFailsWhenTheModelCannotLearn) {
  const auto x = torch::ones({1, 1});
  EXPECT_TRUE(nntidy::overfit_one_batch(model, optimizer, [&] {
                return (model(x) - 3).square().sum();
              }).passed);
  const auto stuck = nntidy::overfit_one_batch(
      model, optimizer, [&] { return (model(x).round() - 3).square().sum(); });
  EXPECT_FALSE(stuck.passed);
  EXPECT_FALSE(nntidy::overfit_one_batch(model, optimizer, [&] {
                 return model(x).sum();
               }).passed);
  EXPECT_THAT(c10::str(stuck), HasSubstr("did not learn one batch"));
}

} // namespace fit_test
