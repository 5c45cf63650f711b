// The C++ side of each lit test in this folder, which runs some of these by name.
#include "../runtime/small_run.h"

#include <csignal>

namespace {
using namespace support;

/// The model of twin.py.
struct Net : nn::Module {
  Tensor gain = register_parameter("gain", torch::rand(8));
  Tensor offset = register_buffer("offset", torch::rand(8));
  nn::Embedding embedding = register_module("embedding", nn::Embedding(11, 8));
  nn::Conv1d conv = register_module(
      "conv", nn::Conv1d(nn::Conv1dOptions(8, 8, 3).padding(1)));
  nn::BatchNorm1d norm = register_module("norm", nn::BatchNorm1d(8));
  nn::LSTM lstm = register_module(
      "lstm",
      nn::LSTM(nn::LSTMOptions(8, 4).num_layers(2).bidirectional(true)));
  nn::MultiheadAttention attention =
      register_module("attention", nn::MultiheadAttention(8, 2));
  nn::TransformerEncoderLayer encoder = register_module(
      "encoder",
      nn::TransformerEncoderLayer(
          nn::TransformerEncoderLayerOptions(8, 2).dim_feedforward(16)));
  Tensor head = register_module("head", std::make_shared<Open>())
                    ->register_parameter("weight", embedding->weight);

  Tensor forward(const Tensor &tokens) {
    auto x = embedding(tokens).transpose(1, 2);
    x = std::get<0>(lstm(norm(conv(x)).permute({2, 0, 1})));
    x = encoder(x + std::get<0>(attention(x, x, x)));
    return torch::linear(x * gain + offset, head);
  }
};

TEST(Files, FromPythonGiveItsOutputs) {
  const Value run = nntidy::read_value("run.pt");
  for (const std::string path :
       {"plain.pt", "protocol5.pt", "gpu.pt", "unsummed.pt", "zip64.pt",
        "nested.pt", "net.safetensors"}) {
    const std::string part = path == "nested.pt" ? "model" : "";
    const auto state = nntidy::read_state_dict(path, part);
    EXPECT_TRUE(same(nntidy::map_state_dict(path, part), state)) << path;
    Net net;
    net.eval();
    nntidy::load_state_dict(net, state);
    EXPECT_TRUE(close(net.forward(run["tokens"].as_tensor()),
                      run["output"].as_tensor()))
        << path;
  }
  std::vector<std::string> keys;
  for (const Value &key : run["keys"].as_list())
    keys.push_back(key.as_string());
  EXPECT_EQ(nntidy::state_dict(Net()).keys(), keys);

  const Value nested = nntidy::read_value("nested.pt");
  EXPECT_EQ(nested["epoch"].as_int(), 1LL << 40);
  EXPECT_EQ(
      nested["optimizer"]["state"]["0"]["step"].as_tensor().item<double>(), 1);
  EXPECT_EQ(nested["arguments"].as_object().type, "argparse.Namespace");
}

TEST(Files, ForPython) {
  torch::manual_seed(1);
  Net net;
  optim::AdamW optimizer(nntidy::unique_parameters(net));
  const auto tokens = torch::randint(11, {3, 5}, torch::kLong);
  net.forward(tokens).square().mean().backward();
  optimizer.step();
  net.eval();
  nntidy::write_state_dict(nntidy::state_dict(net), "cpp.pt");
  nntidy::write_state_dict(nntidy::state_dict(net), "cpp.safetensors");
  nntidy::Checkpoint checkpoint(net, optimizer);
  checkpoint.metadata = {
      {"note", "é\n"},
      {"values", Value::List{Value(), true, -(1LL << 40), 0.1}}};
  checkpoint.save("cpp-checkpoint.pt");
  nntidy::write_state_dict({{"tokens", tokens},
                            {"output", net.forward(tokens)},
                            {"next_random", torch::rand(3)}},
                           "cpp-run.pt");
  EXPECT_TRUE(same(nntidy::read_state_dict("cpp.pt"), nntidy::state_dict(net)));
}

TEST(Files, KeepEveryDtypeAndView) {
  const auto views = nntidy::read_state_dict("assorted.pt");
  EXPECT_TRUE(views["slice"].is_alias_of(views["base"]));
  EXPECT_EQ(views["expanded"].stride(0), 0);
  nntidy::write_state_dict(views, "cpp-assorted.pt");
  nntidy::write_state_dict(nntidy::read_state_dict("assorted.safetensors"),
                           "cpp-assorted.safetensors");
}

TEST(Files, ThatCannotBeReadNameTheCauseAndTheCure) {
  EXPECT_REFUSED(
      nntidy::read_state_dict("trap.pt"),
      "'weight' is a Python object (posix.mkdir), and nntidy runs no code");
  EXPECT_REFUSED(nntidy::read_state_dict("nested.pt"),
                 "read_state_dict(path, \"model\")");
  EXPECT_REFUSED(nntidy::read_state_dict("whole.pt"),
                 "torch.save(model.state_dict(), path)");
  EXPECT_REFUSED(nntidy::read_state_dict("nested-whole.pt", "model"),
                 "a whole twin.Net; save its state_dict()");
  EXPECT_REFUSED(nntidy::read_state_dict("legacy.pt"),
                 "torch.save(torch.load(path), path)");
  EXPECT_REFUSED(nntidy::read_state_dict("sparse.pt"), "only dense tensors");
  EXPECT_REFUSED(nntidy::read_state_dict("deflated.pt"),
                 "an archiver has compressed");
  EXPECT_REFUSED(nntidy::read_state_dict("arrays.npz"), "no data.pkl");
}

TEST(Shards, FromPythonGiveItsOutputs) {
  const auto run = nntidy::read_state_dict("run.pt");
  for (const char *path : {"safe", "pickled/pytorch_model.bin.index.json",
                           "single", "cache/snapshots/main"}) {
    Net net;
    net.eval();
    nntidy::load_state_dict(net, path,
                            {.rename = nntidy::replace_prefix("model.", "")});
    EXPECT_TRUE(close(net.forward(run["tokens"]), run["output"])) << path;
  }
}

TEST(Dtypes, ThatAreUnknownRefuseOnlyTheirOwnTensor) {
  for (const char *path : {"scales.pt", "scales.safetensors"}) {
    EXPECT_REFUSED(nntidy::read_state_dict(path), "'scales' has the dtype");
    const auto wanted = nntidy::read_state_dict(path, "layer");
    EXPECT_TRUE(wanted["weight"].equal(torch::arange(6.0).view({2, 3})));
    EXPECT_EQ(nntidy::read_value(path)["scales"].kind(), Value::Kind::Object);

    Open model;
    const auto layer = model.register_module(
        "layer", nn::Linear(nn::LinearOptions(3, 2).bias(false)));
    EXPECT_REFUSED(nntidy::load_state_dict(model, path),
                   "Unexpected keys (1):\n  scales");
    nntidy::load_state_dict(model, path, {.rename = [](const std::string &key) {
                              return key == "scales" ? std::nullopt
                                                     : std::optional(key);
                            }});
    EXPECT_TRUE(same(nntidy::state_dict(layer), wanted));

    layer->reset_parameters();
    model.register_buffer("scales", torch::zeros(4));
    const auto left = nntidy::load_state_dict(model, path, nntidy::lenient);
    EXPECT_THAT(
        c10::str(left),
        testing::MatchesRegex("Wrong dtypes .1.:\n  scales: expected float32 "
                              ".4., found .*, which nntidy does not read\n"));
    EXPECT_TRUE(same(nntidy::state_dict(layer), wanted));
  }
}

TEST(Copies, OfPythonsValues) {
  const Value run = nntidy::read_value("run.pt");
  nntidy::write_value(run, "run-copy.pt");
  nntidy::write_value(nntidy::read_value("run.pt", "optimizer"),
                      "optimizer-copy.pt");
  nntidy::write_value(nntidy::read_value("values.pt"), "values-copy.pt");

  Value::Dict optimizer = run["optimizer"].as_dict(),
              state = optimizer["state"].as_dict();
  state.erase("0");
  state.insert("0", run["optimizer"]["state"]["0"].as_dict());
  state["1"] = state["1"].as_dict();
  optimizer["state"] = state;
  nntidy::write_value(optimizer, "optimizer-edited.pt");

  EXPECT_REFUSED(nntidy::write_value(nntidy::read_value("twice.pt"), "no.pt"),
                 "dict with the key '0' twice");
  for (const char *path : {"tuple-key.pt", "huge-key.pt"})
    EXPECT_REFUSED(nntidy::write_value(nntidy::read_value(path), "no.pt"),
                   "dict whose keys are not text or numbers");
}

TEST(Sequences, OfBatches) {
  const Value orders = nntidy::read_value("sequences.pt", "orders");
  ASSERT_EQ(orders.as_list().size(), 144U);
  int seed = 0;
  for (const Value &order : orders.as_list()) {
    torch::manual_seed(seed++);
    nntidy::DataLoader loader(
        nntidy::TensorDataset(torch::arange(order["rows"].as_int())),
        {order["size"].as_int(), order["shuffle"].as_bool(),
         order["drop"].as_bool(),
         order["own"].as_bool() ? std::optional(nntidy::make_generator(7))
                                : std::nullopt});
    EXPECT_EQ(loader.size(), order["length"].as_int());
    std::vector<Tensor> batches;
    for (int pass = 0; pass < 3; ++pass)
      for (const auto &[x] : loader) {
        batches.push_back(x);
        if (loader.position() == order["stop"].as_int())
          break;
      }
    EXPECT_TRUE(same(Value(batches).tensors(), order["batches"].tensors()))
        << seed;
    EXPECT_TRUE(torch::rand(1).equal(order["next"].as_tensor())) << seed;
  }
}

/// The schedulers of sequences.py. Those of a `SequentialLR` are kept before it.
std::vector<std::unique_ptr<nntidy::Scheduler>>
schedulers_named(const std::string &name, optim::Optimizer &o) {
  using namespace nntidy;
  std::vector<std::unique_ptr<Scheduler>> all;
  const auto add = [&](bool wanted, const auto &make) {
    if (wanted)
      all.emplace_back(make());
  };
  const OneCycleOptions three{.pct_start = 0.25,
                              .anneal_strategy =
                                  OneCycleOptions::Anneal::Linear,
                              .three_phase = true};
  add(name == "step", [&] { return new StepLR(o, 3, 0.5); });
  add(name == "multi-step", [&] { return new MultiStepLR(o, {0, 7, 2, 7}); });
  add(name == "linear", [&] { return new LinearLR(o); });
  add(name == "linear down", [&] { return new LinearLR(o, 1, 0, 9); });
  add(name == "cosine", [&] { return new CosineAnnealingLR(o, 4, 1e-3); });
  add(name == "one cycle", [&] { return new OneCycleLR(o, 3e-4, 20); });
  add(name == "three phases",
      [&] { return new OneCycleLR(o, {0.1, 0.2}, 20, three); });
  add(name == "chained", [&] { return new LinearLR(o, 0.1, 1, 6); });
  add(name == "chained", [&] { return new CosineAnnealingLR(o, 30); });
  add(name == "chained", [&] { return new StepLR(o, 4); });
  add(name == "sequential", [&] { return new LinearLR(o, 0.1, 1, 8); });
  add(name == "sequential", [&] { return new CosineAnnealingLR(o, 15); });
  add(name == "sequential to a cycle",
      [&] { return new CosineAnnealingLR(o, 2); });
  add(name.find("cycle") != std::string::npos && name.starts_with("sequential"),
      [&] { return new OneCycleLR(o, 0.5, 15); });
  add(name == "sequential from a cycle",
      [&] { return new LinearLR(o, 0.1, 1, 8); });
  add(name == "sequential cycles", [&] { return new OneCycleLR(o, 0.2, 16); });
  add(name.starts_with("sequential"),
      [&] { return new SequentialLR(o, {*all[0], *all[1]}, {5}); });
  return all;
}

template <typename Optimizer, typename Options>
void expect_schedule(const std::string &name, const Tensor &wanted) {
  const auto weight = torch::zeros(1, torch::requires_grad());
  weight.mutable_grad() = torch::ones(1);
  Optimizer optimizer(std::vector{weight}, Options(0.1));
  nntidy::add_group(optimizer, {torch::zeros(1, torch::requires_grad())},
                    Options(0.03));
  const auto schedulers = schedulers_named(name, optimizer);
  auto &options =
      dynamic_cast<Options &>(optimizer.param_groups()[1].options());
  for (int step = 0; step < wanted.size(0); ++step) {
    if (step > 0) {
      optimizer.step();
      for (size_t i = name.starts_with("sequential") ? 2 : 0;
           i < schedulers.size(); ++i)
        schedulers[i]->step();
    }
    auto row = schedulers.back()->get_last_lr();
    row.push_back(options.lr());
    if constexpr (requires { options.momentum(); })
      row.push_back(options.momentum());
    else
      row.push_back(std::get<0>(options.betas()));
    EXPECT_TRUE(at::tensor(row).allclose(wanted[step], 1e-13, 1e-18))
        << name << " at " << step << ": " << row;
  }
}

TEST(Sequences, OfRates) {
  const Value schedules = nntidy::read_value("sequences.pt", "schedules");
  ASSERT_EQ(schedules.as_dict().size(), 12U);
  for (const auto &each : schedules.as_dict()) {
    expect_schedule<optim::SGD, optim::SGDOptions>(
        each.key(), each.value()["SGD"].as_tensor());
    expect_schedule<optim::AdamW, optim::AdamWOptions>(
        each.key(), each.value()["AdamW"].as_tensor());
  }
}

TEST(Sequences, OfClippedUpdates) {
  const auto wanted = nntidy::read_state_dict("sequences.pt", "updates");
  torch::manual_seed(0);
  const std::vector weights{torch::randn({5, 7}, torch::requires_grad()),
                            torch::randn(3, torch::requires_grad())};
  nntidy::FusedAdamW optimizer(
      weights, optim::AdamWOptions(0.05).weight_decay(0.1).amsgrad(true));
  for (int step = 0; step < 10; ++step) {
    for (const Tensor &weight : weights)
      weight.mutable_grad() = torch::randn(weight.sizes());
    EXPECT_TRUE(
        close(nntidy::clip_grad_norm_(weights, 6), wanted["norms"][step]));
    optimizer.step();
  }
  EXPECT_TRUE(close(weights[0], wanted["weights.0"]) &&
              close(weights[1], wanted["weights.1"]));
}

/// Trains in the current folder, and is killed after the update that $KILL_AT names.
TEST(Run, InThisFolder) {
  const auto kill_if_asked = [](int64_t step) {
    if (const char *at = std::getenv("KILL_AT"); at && std::stoll(at) == step)
      std::raise(SIGKILL);
  };
  const auto history = SmallRun().fit({.epochs = 3,
                                       .best = "best.pt",
                                       .checkpoint = "run.pt",
                                       .checkpoint_every = 2,
                                       .tensorboard = "lógs",
                                       .log_every = 1,
                                       .on_update = kill_if_asked});
  EXPECT_EQ(history.epochs.back().step, 9);
}

TEST(Run, Scalars) {
  nntidy::SummaryWriter writer("scalars");
  writer.add_scalar("précis \"a\"/b", -1.5, 1LL << 40);
  writer.add_scalar(std::string(200, 'x'), 1e-3, 0);
  EXPECT_REFUSED(nntidy::SummaryWriter("run.pt/logs"),
                 "Cannot create 'run.pt/logs'");
}

} // namespace
