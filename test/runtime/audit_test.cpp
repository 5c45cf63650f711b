#include "host_device.h"
#include "support.h"

namespace audit_test {
using namespace support;
using nntidy::Verdict;

/// A sound model, in which each test plants one fault.
class Audit : public Scratch {
protected:
  void SetUp() override {
    Scratch::SetUp();
    body = model.register_module("body", nn::Linear(3, 4));
    gain = model.register_parameter("gain", torch::ones(4));
    x = torch::randn({8, 3});
  }

  nntidy::AuditReport run(const nntidy::Optimizers &optimizers,
                          const std::function<Tensor()> &loss) {
    return nntidy::audit(model, optimizers, loss, {.out = &printed});
  }
  nntidy::AuditReport run(const std::function<Tensor()> &loss) {
    optim::AdamW optimizer(model.parameters());
    return run(optimizer, loss);
  }

  /// Expects `verdict` of `key`, and nothing of any other tensor.
  void expect_only(const nntidy::AuditReport &report, const std::string &key,
                   Verdict verdict, const char *advice) {
    EXPECT_EQ(report[key].verdict, verdict) << report;
    EXPECT_THAT(printed.str(), HasSubstr(advice));
    EXPECT_EQ(report.ok(), verdict == Verdict::Frozen);
    for (const auto &entry : report.tensors)
      EXPECT_TRUE(entry.key == key || entry.verdict == Verdict::Ok) << report;
  }

  Open model;
  nn::Linear body{nullptr};
  Tensor gain, x;
  std::ostringstream printed;
  std::function<Tensor()> sound = [this] {
    return (body(x) * gain).square().mean();
  };
};

TEST_F(Audit, PrintsATable) {
  model.register_buffer("count", torch::zeros({}, torch::kLong));
  body->eval();
  optim::SGD optimizer(model.parameters(),
                       optim::SGDOptions(0.1).momentum(0.9));
  gain.sum().backward();
  optimizer.step();
  EXPECT_TRUE(run(optimizer, nullptr).ok());
  EXPECT_EQ(printed.str(), R"(Module   Class          Mode   Parameters
(model)  support::Open  train  4
body     LinearImpl     eval   16

Tensor       Role       Type            Device  Gradient  Optimizer state  Verdict
gain         parameter  float32 [4]     cpu     -         momentum_buffer  ok
count        buffer     int64 []        cpu     -         -                ok
body.weight  parameter  float32 [4, 3]  cpu     -         -                ok
body.bias    parameter  float32 [4]     cpu     -         -                ok

20 parameters, 0 faults. Without a loss, gradients and unregistered tensors were not checked.
)");
}

TEST_F(Audit, TheShortFormHasOnlyFaults) {
  optim::SGD optimizer(body->parameters(), 0.1);
  nntidy::freeze(model, "body.bias");
  const auto report = nntidy::audit(model, optimizer, sound,
                                    {.out = &printed, .only_faults = true});
  EXPECT_EQ(printed.str(), R"(NOT OWNED: 'gain'
  No optimizer has it. Build the optimizer after the last layer is added or replaced.
20 parameters, 1 fault.
)");
  EXPECT_EQ(report.short_form(), printed.str());
  EXPECT_THAT(c10::str(report), HasSubstr("frozen: 'body.bias'"));
  EXPECT_EQ(run(sound).short_form(), "20 parameters, 0 faults.\n");
}

TEST_F(Audit, ALossThatBroadcasts) {
  namespace F = nn::functional;
  const Warnings quiet;
  const auto y = torch::rand(8);
  using Loss = Tensor (*)(const Tensor &, const Tensor &);
  const std::pair<std::string, Loss> losses[] = {
      {"mse_loss", [](auto &a, auto &b) { return F::mse_loss(a, b); }},
      {"mse_loss", [](auto &a, auto &b) { return torch::mse_loss(a, b); }},
      {"l1_loss", [](auto &a, auto &b) { return nn::L1Loss()(a, b); }},
      {"smooth_l1_loss",
       [](auto &a, auto &b) { return F::smooth_l1_loss(a, b); }},
      {"huber_loss", [](auto &a, auto &b) { return F::huber_loss(a, b); }},
      {"sub", [](auto &a, auto &b) { return (b - a).square().mean(); }},
      {"mul", [](auto &a, auto &b) { return -(a * b).mean(); }}};
  const auto predict = [&] { return (body(x) * gain).sum(1, true); };
  for (const auto &each : losses) {
    const auto report = run([&] { return each.second(predict(), y); });
    EXPECT_THAT(report.faults,
                ElementsAre(HasSubstr("The loss broadcasts: " + each.first +
                                      " takes a prediction of [8, 1] and a "
                                      "target of [8], and makes [8, 8]")));
    EXPECT_TRUE(run([&] { return each.second(predict().squeeze(1), y); }).ok())
        << each.first;
    EXPECT_TRUE(run([&] {
                  return each.second(predict().expand({8, 8}),
                                     y.expand({8, 8}));
                }).ok())
        << each.first;
  }
  EXPECT_THAT(run([&] {
                return F::mse_loss(predict().view(-1), y.unsqueeze(1));
              }).faults,
              ElementsAre(HasSubstr("[8] and a target of [8, 1]")));
}

TEST_F(Audit, ABroadcastThatIsMeantIsNoFault) {
  const Warnings quiet;
  const auto y = torch::rand(8);
  const std::function<Tensor(const Tensor &)> losses[] = {
      [&](auto &out) { return nn::functional::mse_loss(out, torch::ones({})); },
      [&](auto &out) {
        return torch::mse_loss(out.slice(0, 0, 1), x.view(-1).slice(0, 0, 4));
      },
      [&](auto &out) { return (out * y.unsqueeze(1) - torch::ones(4)).sum(); },
      [&](auto &out) { return (out.sum(1).unsqueeze(1) - y).square().mean(); },
      [&](auto &out) {
        return (out.sum(1, true) - out.sum(1)).square().mean() + out.sum();
      },
      [&](auto &out) { return (out.sum(1, true) * y).sin().mm(x).sum(); },
      [&](auto &out) {
        return (out.sum(1, true) - y).sum().detach() + out.sum();
      },
      [&](auto &out) { return (out.sum(1, true) * y.unsqueeze(0)).sum(); },
      [&](auto &out) { return (y.unsqueeze(1) - y).abs().mean() * out.sum(); },
      // One target for every row.
      [&](auto &out) {
        return torch::kl_div(out.log_softmax(1), torch::full(4, 0.25));
      },
      [&](auto &out) {
        return torch::mse_loss(out, out.mean(0, true).detach());
      },
      [&](auto &out) { return torch::mse_loss(out, y.view({8, 1})); },
      [&](auto &out) { return torch::l1_loss(out.mean(), y); },
      // Every pair.
      [&](auto &out) { return (out.sum(1) - y.unsqueeze(1)).abs().mean(); },
      [&](auto &out) { return (out.sum(1, true) - y).abs().amin(1).mean(); },
      [&](auto &out) {
        return torch::huber_loss(out.view({8, 4, 1}), torch::rand({8, 1, 4}));
      },
      [&](auto &out) {
        return torch::l1_loss(out.unsqueeze(1), torch::rand({8, 4}),
                              at::Reduction::None)
            .mean();
      },
      [&](auto &out) {
        return torch::mse_loss((out.sum(1, true) * y).sin(), torch::eye(8));
      },
      // No part of the loss.
      [&](auto &out) {
        torch::l1_loss(out.sum(1, true).detach(), y);
        return out.sum();
      }};
  for (const auto &loss : losses)
    EXPECT_THAT(run([&] { return loss(body(x) * gain); }).faults, IsEmpty())
        << &loss - losses;
}

TEST_F(Audit, LeavesNoTrace) {
  auto net = small_net();
  optim::Adagrad optimizer(net->parameters());
  one_update(net, optimizer);
  nntidy::Checkpoint everything(net, optimizer);
  const auto before = everything.to_bytes();
  const auto gradient = net->parameters()[0].grad().clone();
  const auto loss = [&] { return net->forward(x).square().mean(); };
  EXPECT_EQ(
      nntidy::audit(net, optimizer, loss, {.out = nullptr})["3.weight"].verdict,
      Verdict::Ok);
  EXPECT_EQ(nntidy::overfit_one_batch(net, optimizer, loss, {.steps = 5})
                .losses.size(),
            5U);
  EXPECT_EQ(everything.to_bytes(), before);
  EXPECT_TRUE(net->parameters()[0].grad().equal(gradient));
}

TEST_F(Audit, NotRegistered) {
  const auto shift = torch::zeros(4, torch::requires_grad());
  const auto loss = [&] { return sound() + (shift - 1).square().sum(); };
  const auto report = run(loss);
  expect_only(report, "(used by Sub)", Verdict::NotRegistered,
              "not trained, moved or saved");
  EXPECT_TRUE(report["(used by Sub)"].tensor.is_same(shift));
  EXPECT_FALSE(shift.grad().defined());
  EXPECT_TRUE(
      nntidy::audit(model, {}, loss, {.out = nullptr, .ignore = {shift}}).ok());
}

TEST_F(Audit, ABufferThatRequiresGradients) {
  const auto shift =
      model.register_buffer("shift", torch::ones(1, torch::requires_grad()));
  expect_only(run([&] { return sound() * shift; }), "shift",
              Verdict::NotRegistered, "Register it as a parameter");
}

TEST_F(Audit, Frozen) {
  nntidy::freeze(model, "gain");
  expect_only(run(sound), "gain", Verdict::Frozen, "nntidy::unfreeze");
  nntidy::freeze(model);
  EXPECT_THAT(run(sound).faults,
              testing::Contains(HasSubstr("nothing can learn")));
}

TEST_F(Audit, NotReached) {
  expect_only(run([&] { return (body(x) * gain.detach()).sum(); }), "gain",
              Verdict::NotReached, "detaches");
  EXPECT_THAT(run([&] { return sound().detach(); }).faults,
              ElementsAre(HasSubstr("no graph")));
}

TEST_F(Audit, NonFiniteGradient) {
  expect_only(run([&] { return sound() + (gain - 1).sqrt().sum(); }), "gain",
              Verdict::NonFiniteGradient, "sqrt(0)");
  EXPECT_THAT(run([&] { return sound() / 0; }).faults,
              ElementsAre("The loss is inf."));
}

TEST_F(Audit, NotOwned) {
  optim::SGD for_body(body->parameters(), 0.1),
      for_gain(std::vector{gain}, 0.1);
  expect_only(run(for_body, sound), "gain", Verdict::NotOwned,
              "No optimizer has it");
  EXPECT_TRUE(run({for_body, for_gain}, sound).ok());
}

TEST_F(Audit, OwnedTwice) {
  model.register_parameter("tied", gain);
  const auto report = run(sound);
  expect_only(report, "gain", Verdict::OwnedTwice, "unique_parameters");
  EXPECT_EQ(report.parameter_count(), 20);
}

TEST_F(Audit, ZeroGradientIsNotHiddenByWeightDecay) {
  expect_only(run([&] { return (body(x) * gain.round()).sum(); }), "gain",
              Verdict::ZeroGradient, "round()");
}

TEST_F(Audit, ALayerThatStartsAtZeroIsNoFault) {
  gain.detach().zero_();
  EXPECT_TRUE(run([&] { return (body(x) * gain - 1).square().mean(); }).ok())
      << printed.str();
}

TEST_F(Audit, ABiasBeforeANormIsNoFault) {
  const auto images = torch::randn({8, 3, 6, 6});
  const auto labels = torch::arange(8) % 2;
  for (int attempt = 0; attempt < 10; ++attempt) {
    nn::Sequential net{nn::Conv2d(3, 8, 3), nn::BatchNorm2d(8), nn::ReLU(),
                       nn::Flatten(), nn::Linear(128, 2)};
    optim::SGD optimizer(net->parameters(), 1e-3);
    const auto report = nntidy::audit(
        net, optimizer,
        [&] { return nntidy::cross_entropy(net->forward(images), labels); },
        {.out = nullptr});
    EXPECT_TRUE(report.ok()) << report;
    EXPECT_EQ(report["0.bias"].verdict, Verdict::Cancelled);
  }
}

TEST_F(Audit, Unchanged) {
  optim::SGD optimizer(body->parameters(), 0.1);
  nntidy::add_group(optimizer, {gain}, optim::SGDOptions(0));
  expect_only(run(optimizer, sound), "gain", Verdict::Unchanged,
              "learning rate is 0");
  optimizer.param_groups()[1].options().set_lr(1e-12);
  expect_only(run(optimizer, sound), "gain", Verdict::Unchanged,
              "too small for float32");
}

TEST_F(Audit, Stale) {
  optim::SGD optimizer(model.parameters(), 0.1);
  body = model.replace_module("body", nn::Linear(3, 4));
  const auto report = run(optimizer, sound);
  EXPECT_EQ(report["body.weight"].verdict, Verdict::NotOwned);
  EXPECT_EQ(std::ranges::count(report.tensors, Verdict::Stale,
                               &nntidy::AuditReport::Entry::verdict),
            2);
}

TEST_F(Audit, WrongDevice) {
  body->to(host_device());
  x = x.to(host_device());
  const auto report = run(sound);
  expect_only(report, "gain", Verdict::WrongDevice,
              "It is on cpu, and the model on hostmem:0");
  EXPECT_THAT(report.faults, ElementsAre(HasSubstr("same device")));
  EXPECT_REFUSED(nntidy::device_of(model), "but for 'gain'");
}

TEST_F(Audit, OptimizerStateLeftOnAnotherDevice) {
  optim::Adam optimizer(model.parameters());
  gain.sum().backward();
  optimizer.step();
  optimizer.zero_grad();
  model.to(host_device());
  expect_only(run(optimizer, nullptr), "gain", Verdict::WrongDevice,
              "optimizer state is on cpu");
}

TEST_F(Audit, Guards) {
  nntidy::check_same_device(model, x, std::pair(x, 1));
  EXPECT_REFUSED(
      nntidy::check_same_device(model, x, std::vector{x.to(host_device())}),
      "tensor 1 of the batch on hostmem:0");
  nntidy::check_same_shape(x, x);
  EXPECT_REFUSED(nntidy::check_same_shape(torch::ones({4, 1}), torch::ones(4)),
                 "[4, 1], and the target [4]. A loss would");
}

} // namespace audit_test
