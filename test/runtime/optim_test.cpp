#include "host_device.h"
#include "support.h"

namespace optim_test {
using namespace support;
using Optim = Scratch;

template <typename Options>
Options &options_of(optim::Optimizer &optimizer, size_t group) {
  return dynamic_cast<Options &>(optimizer.param_groups().at(group).options());
}

TEST_F(Optim, GroupOptionsHoldEvenAtTheirDefaults) {
  auto net = small_net();
  optim::Adam optimizer(net[0]->parameters(),
                        optim::AdamOptions(0.5).weight_decay(0.1));
  nntidy::add_group(optimizer, net[1]->parameters(),
                    optim::AdamOptions(1e-3).weight_decay(0));
  EXPECT_EQ(options_of<optim::AdamOptions>(optimizer, 1).lr(), 1e-3);
  EXPECT_EQ(options_of<optim::AdamOptions>(optimizer, 1).weight_decay(), 0);
  nntidy::exempt_from_decay(optimizer);
  ASSERT_EQ(optimizer.param_groups().size(), 3U);
  EXPECT_EQ(options_of<optim::AdamOptions>(optimizer, 0).weight_decay(), 0.1);
  EXPECT_EQ(options_of<optim::AdamOptions>(optimizer, 2).weight_decay(), 0);
  EXPECT_EQ(options_of<optim::AdamOptions>(optimizer, 2).lr(), 0.5);
  EXPECT_TRUE(optimizer.param_groups()[2].params().at(0).is_same(
      net[0]->parameters()[1]));

  EXPECT_REFUSED(
      nntidy::add_group(optimizer, net[0]->parameters(), optim::AdamOptions()),
      "owned twice");
  EXPECT_REFUSED(
      nntidy::add_group(optimizer, net[3]->parameters(), optim::AdamWOptions()),
      "would ignore");
  EXPECT_REFUSED(nntidy::add_group(optimizer, {}, optim::AdamOptions()),
                 "empty");
}

TEST_F(Optim, TheGroupsOfFusedAdamWHoldToo) {
  nn::Linear layer(1, 1);
  const std::vector<optim::OptimizerParamGroup> groups{
      {{layer->weight}},
      {{layer->bias}, std::make_unique<optim::AdamWOptions>(1e-3)}};
  nntidy::FusedAdamW optimizer(groups, 0.5);
  EXPECT_EQ(optimizer.param_groups().at(0).options().get_lr(), 0.5);
  EXPECT_EQ(optimizer.param_groups().at(1).options().get_lr(), 1e-3);
}

TEST_F(Optim, AGroupAddedToAdagradIsStepped) {
  auto net = small_net();
  optim::Adagrad optimizer(net[0]->parameters());
  nntidy::add_group(optimizer, net[3]->parameters(),
                    optim::AdagradOptions(0.1));
  const auto before = nntidy::snapshot(net);
  one_update(net, optimizer);
  EXPECT_FALSE(nntidy::state_dict(net)["3.bias"].equal(before["3.bias"]));
}

TEST_F(Optim, FusedAdamWFollowsTheStockOneOnAnyLayout) {
  for (const bool amsgrad : {false, true}) {
    std::vector<Tensor> ours{
        torch::randn({3, 4}).t(),
        torch::randn({2, 3, 2, 2}).contiguous(at::MemoryFormat::ChannelsLast),
        torch::randn(37, torch::kDouble), torch::randn({})},
        theirs;
    theirs.reserve(ours.size());
    for (const Tensor &each : ours)
      theirs.push_back(each.requires_grad_().detach().clone().requires_grad_());
    const auto options = optim::AdamWOptions(0.1)
                             .betas({0.8, 0.9})
                             .weight_decay(0.1)
                             .amsgrad(amsgrad);
    auto with_a_tie = ours;
    with_a_tie.push_back(ours[0]);
    nntidy::FusedAdamW fused(with_a_tie, options);
    optim::AdamW stock(theirs, options);
    for (size_t step = 0; step < 8; ++step) {
      for (size_t i = 0; i < ours.size(); ++i)
        ours[i].mutable_grad() = theirs[i].mutable_grad() =
            i == step ? Tensor()
                      : torch::randn(ours[i].sizes(), ours[i].dtype());
      fused.step();
      stock.step();
    }
    for (size_t i = 0; i < ours.size(); ++i)
      EXPECT_TRUE(close(ours[i], theirs[i])) << i;
  }
  EXPECT_REFUSED(nntidy::FusedAdamW(std::vector<Tensor>()), "empty");
}

TEST_F(Optim, ClippingCountsATiedWeightOnce) {
  auto a = torch::zeros(1, torch::requires_grad()),
       b = torch::zeros(2, torch::requires_grad());
  a.mutable_grad() = torch::tensor({3.F});
  b.mutable_grad() = torch::tensor({0.F, -4.F}).to_sparse();
  EXPECT_EQ(nntidy::clip_grad_norm_({a, b, a}, 10).item<double>(), 5);
  EXPECT_EQ(a.grad().item<double>(), 3);
  EXPECT_EQ(nntidy::clip_grad_norm_({a, b}, 2, INFINITY).item<double>(), 4);
  EXPECT_NEAR(a.grad().item<double>(), 1.5, 1e-5);
  nntidy::clip_grad_value_({a, b}, 1);
  EXPECT_TRUE(b.grad().to_dense().equal(torch::tensor({0.F, -1.F})));
  EXPECT_REFUSED(nntidy::clip_grad_norm_({}, 1), "empty");
}

TEST_F(Optim, AccumulatedGradientsAreThoseOfOneLargeBatch) {
  nn::Linear model(3, 4);
  optim::SGD optimizer(model->parameters(), 0.1);
  const auto x = torch::randn({23, 3}),
             y = torch::randint(0, 4, {23}, torch::kLong);
  y.narrow(0, 0, 5).fill_(-100);
  const auto options =
      nn::functional::CrossEntropyFuncOptions().weight(torch::rand(4) + 0.5);
  nntidy::DataLoader loader(nntidy::TensorDataset(x, y), {.batch_size = 5});
  for (const int64_t batches : {2, 3, 9}) {
    nntidy::Accumulator accumulator(optimizer, batches, loader);
    int64_t updates = 0;
    for (const auto &[rows, labels] : loader)
      if (accumulator.backward(
              nntidy::cross_entropy(model(rows), labels, options))) {
        const auto group = torch::indexing::Slice(updates * batches * 5,
                                                  (updates + 1) * batches * 5);
        const auto whole = nn::functional::cross_entropy(
            model(x.index({group})), y.index({group}), options);
        EXPECT_TRUE(close(model->weight.grad(),
                          torch::autograd::grad({whole}, {model->weight})[0]))
            << batches;
        optimizer.zero_grad();
        ++updates;
      }
    EXPECT_EQ(updates, nntidy::Accumulator::updates_in(loader, batches));
    EXPECT_REFUSED(accumulator.backward({model(x).mean(), 1}), "not in a pass");
  }
  nntidy::Accumulator accumulator(optimizer, 2, loader);
  const auto clear_each_batch = [&] {
    for (const auto &[rows, labels] : loader) {
      optimizer.zero_grad();
      static_cast<void>(accumulator.backward({model(rows).mean(), 5}));
    }
  };
  EXPECT_REFUSED(clear_each_batch(), "cleared in the middle of a group");
}

TEST_F(Optim, AWholeUpdateNeverMakesTheHostWait) {
  nn::Linear model(3, 2);
  model->to(host_device());
  nntidy::FusedAdamW optimizer(model->parameters());
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({8, 3}), torch::arange(8) % 2),
      {.batch_size = 3});
  nntidy::Accumulator accumulator(optimizer, 2, loader);
  nntidy::Metrics metrics;
  const auto before = nntidy::snapshot(model);
  host_device_log() = {};
  for (const auto &[x, y] : nntidy::Prefetcher(loader, host_device())) {
    const auto scores = nntidy::classification(model(x), y);
    metrics.add(scores);
    metrics.add("mean", {x.mean(), 3});
    if (accumulator.backward(scores["loss"])) {
      nntidy::clip_grad_norm_(model->parameters(), 1);
      optimizer.step();
      optimizer.zero_grad();
    }
  }
  EXPECT_EQ(host_device_log().host_waits, 0);
  EXPECT_EQ(host_device_log().slow_foreach_calls, 0);
  EXPECT_GT(metrics.read()["loss"], 0);
  EXPECT_EQ(host_device_log().host_waits, 1);
  EXPECT_FALSE(same(before, nntidy::state_dict(model)));
  model(torch::ones(3).to(host_device())).sum().backward();
  host_device_log() = {};
  nn::utils::clip_grad_norm_(model->parameters(), 1);
  EXPECT_GT(host_device_log().host_waits, 0);
}

TEST_F(Optim, ASchedulerWarnsOnceWhenSteppedFirst) {
  const auto warnings = [](const auto &make, double start,
                           bool optimizer_first) {
    auto net = small_net();
    auto optimizer = make(net->parameters());
    nntidy::LinearLR scheduler(optimizer, start);
    const Warnings caught;
    if (optimizer_first)
      one_update(net, optimizer);
    optimizer.zero_grad();
    scheduler.step();
    scheduler.step();
    return caught.all;
  };
  const auto sgd = [](auto parameters) { return optim::SGD(parameters, 0.1); };
  const auto adam = [](auto parameters) { return optim::Adam(parameters); };
  const auto adagrad = [](auto parameters) {
    return optim::Adagrad(parameters);
  };
  const auto one = ElementsAre(HasSubstr("stepped before its optimizer"));
  EXPECT_THAT(warnings(sgd, 0.5, false), one);
  EXPECT_THAT(warnings(adam, 1e-12, false), one);
  EXPECT_THAT(warnings(adagrad, 0.5, false), one);
  for (const double start : {0.5, 1e-12}) {
    EXPECT_THAT(warnings(sgd, start, true), IsEmpty());
    EXPECT_THAT(warnings(adam, start, true), IsEmpty());
    EXPECT_THAT(warnings(adagrad, start, true), IsEmpty());
  }
}

TEST_F(Optim, AStepOfOneRowOfAnEmbeddingIsAStep) {
  nn::Embedding table(10'000, 4);
  optim::SGD optimizer(table->parameters(), 0.1);
  nntidy::StepLR scheduler(optimizer, 1);
  table(torch::tensor(77)).sum().backward();
  optimizer.step();
  const Warnings caught;
  scheduler.step();
  EXPECT_THAT(caught.all, IsEmpty());
}

TEST_F(Optim, ASchedulerGoesOnFromItsState) {
  auto net = small_net();
  optim::AdamW first(net->parameters()), second(net->parameters());
  nntidy::OneCycleLR original(first, 0.1, 6), resumed(second, 0.1, 6);
  one_update(net, first);
  for (int i = 0; i < 3; ++i)
    original.step();
  const Warnings caught;
  resumed.load_state_dict(original.state_dict());
  EXPECT_EQ(options_of<optim::AdamWOptions>(second, 0),
            options_of<optim::AdamWOptions>(first, 0));
  for (int i = 0; i < 3; ++i) {
    original.step();
    resumed.step();
    EXPECT_EQ(resumed.get_last_lr(), original.get_last_lr());
  }
  EXPECT_THAT(caught.all, IsEmpty());
  EXPECT_REFUSED(resumed.step(), "has 6 steps, and was asked for step 7");
  EXPECT_REFUSED(nntidy::OneCycleLR(second, 0.1, 12)
                     .load_state_dict(original.state_dict()),
                 "total_steps = 6, and this one has 12");
  EXPECT_REFUSED(
      nntidy::StepLR(second, 2).load_state_dict(original.state_dict()),
      "saved from OneCycleLR");
}

TEST_F(Optim, SchedulersRefuseWhatWouldDivideByZeroOrBeIgnored) {
  optim::Adagrad optimizer(small_net()->parameters()),
      empty(std::vector<Tensor>{});
  EXPECT_REFUSED(nntidy::StepLR(optimizer, 0), "step_size");
  EXPECT_REFUSED(nntidy::LinearLR(optimizer, 0), "start_factor");
  EXPECT_REFUSED(nntidy::CosineAnnealingLR(optimizer, 0), "t_max");
  EXPECT_REFUSED(nntidy::OneCycleLR(optimizer, 0.1, 10),
                 "cycle_momentum = false");
  EXPECT_REFUSED(nntidy::StepLR(empty, 1), "empty");
  nntidy::StepLR scheduler(optimizer, 1);
  EXPECT_REFUSED(nntidy::SequentialLR(optimizer, {scheduler}, {3}),
                 "a milestone between");
  nntidy::exempt_from_decay(optimizer);
  EXPECT_REFUSED(scheduler.step(), "Build the scheduler after the groups");
}

} // namespace optim_test
