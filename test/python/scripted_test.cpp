// The C++ side of scripted.test.
#include "../runtime/support.h"

#include <torch/csrc/jit/serialization/import.h>

namespace {
using namespace support;

class Scripted : public Scratch {
protected:
  static Tensor forward(torch::jit::Module &module, const Tensor &input) {
    return module.forward({input}).toTensor();
  }

  void train(torch::jit::Module &module,
             const nntidy::FitOptions &options) const {
    optim::AdamW optimizer(nntidy::unique_parameters(module), 0.05);
    nntidy::DataLoader loader(nntidy::TensorDataset(x, y), {.batch_size = 4});
    const auto step = [&](Tensor inputs, Tensor targets) {
      return torch::mse_loss(forward(module, inputs), targets);
    };
    nntidy::fit(module, optimizer, loader, step, options);
  }

  Value run = nntidy::read_value("run.pt");
  Tensor x = run["x"].as_tensor(), y = run["y"].as_tensor();
  nntidy::StateDict trained = run["trained"].tensors();
  torch::jit::Module net = torch::jit::load("net.pt");
};

TEST_F(Scripted, HasPythonsStateThroughAnyKindOfHandle) {
  EXPECT_EQ(nntidy::state_dict(net).keys(), trained.keys());
  EXPECT_EQ(nntidy::state_dict(&net).keys(), trained.keys());
  EXPECT_EQ(nntidy::snapshot(std::make_shared<torch::jit::Module>(net)).keys(),
            trained.keys());
  EXPECT_EQ(std::ssize(nntidy::unique_parameters(net)),
            run["parameters"].as_int());
  EXPECT_EQ(nntidy::device_of(net), torch::kCPU);
  EXPECT_REFUSED(nntidy::state_dict(torch::jit::Module()), "module is empty");
  EXPECT_REFUSED(nntidy::state_dict(std::shared_ptr<torch::jit::Module>()),
                 "null");
}

TEST_F(Scripted, LoadsAndGivesPythonsOutput) {
  for (auto module : {net, torch::jit::load("traced.pt")}) {
    nntidy::load_state_dict(module, "run.pt", {.part = "trained"});
    const nntidy::EvalGuard guard(module);
    EXPECT_TRUE(close(forward(module, x), run["output"].as_tensor()));
  }
  trained.erase("body.2.weight");
  nntidy::load_state_dict(net, trained);
  trained.erase("gain");
  EXPECT_REFUSED(
      nntidy::load_state_dict(net, trained),
      "does not fit Net, so nothing was loaded.\nMissing keys (1):\n  gain");
}

TEST_F(Scripted, ThatIsFrozenHasNoStateAndNoMode) {
  auto frozen = torch::jit::load("frozen.pt");
  EXPECT_REFUSED(nntidy::load_state_dict(frozen, nntidy::state_dict(frozen)),
                 "no registered parameter");
  const nntidy::EvalGuard guard(frozen);
  EXPECT_EQ(forward(frozen, x).sizes(), y.sizes());
}

TEST_F(Scripted, GetsEachModeBackFromAGuard) {
  auto body = net.attr("body").toModule(), norm = body.attr("0").toModule();
  norm.eval();
  {
    const nntidy::EvalGuard guard(net);
    EXPECT_FALSE(net.is_training() || body.is_training());
  }
  EXPECT_TRUE(net.is_training() && body.is_training() && !norm.is_training());
}

TEST_F(Scripted, IsFittedAsInPythonAndResumes) {
  net.eval();
  torch::manual_seed(1);
  train(net, {.epochs = 2});
  for (const auto &item : nntidy::state_dict(net))
    EXPECT_TRUE(item->allclose(trained[item.key()], 1e-4, 1e-5)) << item.key();

  torch::manual_seed(1);
  torch::jit::Module again;
  for (const int64_t epochs : {1, 2}) {
    again = torch::jit::load("net.pt");
    train(again, {.epochs = epochs, .checkpoint = folder / "run.pt"});
  }
  for (const auto &item : nntidy::state_dict(again))
    EXPECT_TRUE(close(item.value(), nntidy::state_dict(net)[item.key()]))
        << item.key();
}

TEST_F(Scripted, ACheckpointFollowsABufferThatIsRebound) {
  nntidy::Checkpoint checkpoint(net);
  forward(net, x);
  const auto mean = net.attr("mean").toTensor().clone();
  const std::string saved = checkpoint.to_bytes();
  forward(net, x);
  checkpoint.load_bytes(saved);
  EXPECT_TRUE(mean.ne(0).all().item<bool>() &&
              net.attr("mean").toTensor().equal(mean));
}

TEST_F(Scripted, IsAuditedWithoutATrace) {
  nntidy::freeze(net, "gain");
  optim::AdamW optimizer(nntidy::unique_parameters(net), 0.05);
  const auto before = nntidy::snapshot(net);
  const auto audit = [&](const std::function<Tensor()> &loss) {
    return nntidy::audit(net, optimizer, loss, {.out = nullptr});
  };
  const auto loss = [&] { return torch::mse_loss(forward(net, x), y); };
  const auto report = audit(loss);
  EXPECT_TRUE(report.ok()) << report;
  EXPECT_EQ(report["gain"].verdict, nntidy::Verdict::Frozen);
  EXPECT_THAT(c10::str(report),
              testing::ContainsRegex("body.0 +BatchNorm1d +train +6\n"));
  EXPECT_EQ(nntidy::overfit_one_batch(net, optimizer, loss, {.steps = 4})
                .losses.size(),
            4U);
  EXPECT_THAT(audit([&] { return forward(net, torch::ones({2, 5})); }).faults,
              ElementsAre(HasSubstr("The forward or backward pass threw")));
  EXPECT_TRUE(same(nntidy::state_dict(net), before));
  EXPECT_EQ(net.attr("calls").toInt(), 0);
}

} // namespace
