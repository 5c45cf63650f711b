// The C++ side of optimizers.test.
#include "../runtime/support.h"

namespace {
using namespace support;

/// An optimizer with the groups of the saved one, and with other options.
struct Resumed {
  Resumed(const Value &run, const std::string &type) : run(run) {
    for (const Value &each : run["before"].as_list())
      weights.push_back(holder.register_parameter(c10::str("w", weights.size()),
                                                  each.as_tensor().clone()));
    const std::vector<optim::OptimizerParamGroup> groups{
        std::vector{weights[0], weights[1]}, std::vector{weights[2]},
        std::vector{weights[3]}};
    if (type == "SGD")
      optimizer = std::make_unique<optim::SGD>(
          groups, optim::SGDOptions(7).weight_decay(7));
    else if (type == "Adam")
      optimizer = std::make_unique<optim::Adam>(
          groups, optim::AdamOptions(7).weight_decay(7));
    else if (type == "AdamW")
      optimizer =
          std::make_unique<optim::AdamW>(groups, optim::AdamWOptions(7));
    else if (type == "FusedAdamW")
      optimizer =
          std::make_unique<nntidy::FusedAdamW>(groups, optim::AdamWOptions(7));
    else if (type == "Adagrad")
      optimizer =
          std::make_unique<optim::Adagrad>(groups, optim::AdagradOptions(7));
    else if (type == "RMSprop")
      optimizer =
          std::make_unique<optim::RMSprop>(groups, optim::RMSpropOptions(7));
    else
      optimizer = std::make_unique<optim::LBFGS>(weights);
  }

  void load() const { nntidy::load_state_dict(*optimizer, run["optimizer"]); }

  /// The largest distance from Python's weights after three steps.
  double distance() const {
    for (int step = 0; step < 3; ++step)
      optimizer->step([&] {
        optimizer->zero_grad();
        Tensor loss = torch::zeros({});
        for (const Tensor &each : weights)
          loss = loss + (each.sin() - 0.3).abs().square().sum();
        loss.backward();
        return loss;
      });
    std::vector<Tensor> gaps;
    gaps.reserve(weights.size());
    for (const Value &after : run["after"].as_list())
      gaps.push_back((weights[gaps.size()] - after.as_tensor()).abs().max());
    return torch::stack(gaps).max().item<double>();
  }

  Value run;
  Open holder;
  std::vector<Tensor> weights;
  std::unique_ptr<optim::Optimizer> optimizer;
};

TEST(PythonsOptimizer, GoesOnWithTheSameSteps) {
  const Value runs = nntidy::read_value("runs.pt");
  ASSERT_EQ(runs.as_list().size(), 52U);
  int index = 0;
  for (const Value &run : runs.as_list()) {
    std::vector types{run["type"].as_string()};
    if (types[0] == "AdamW")
      types.emplace_back("FusedAdamW");
    for (const std::string &type : types) {
      const Resumed resumed(run, type);
      resumed.load();
      EXPECT_LT(resumed.distance(),
                resumed.weights[0].dtype() == torch::kFloat ? 1e-6 : 1e-10)
          << type << " in run " << index;
    }
    ++index;
  }
}

TEST(PythonsOptimizer, WithComplexWeightsNeedsTheFusedAdamW) {
  const Value run = nntidy::read_value("others.pt", "complex");
  EXPECT_REFUSED(Resumed(run, "AdamW").load(), "The parameter 0 is complex");
  const Resumed fused(run, "FusedAdamW");
  fused.load();
  EXPECT_LT(fused.distance(), 1e-12);
}

TEST(PythonsOptimizer, ThatDoesNotFitChangesNothing) {
  const Value others = nntidy::read_value("others.pt");
  for (const auto &[name, type, words] :
       std::vector<std::array<const char *, 3>>{
           {"maximize", "SGD", "Its group 0 has maximize=True"},
           {"AdamW", "Adam", "Load it into torch::optim::AdamW."},
           {"Adam", "AdamW", "Load it into torch::optim::Adam."},
           {"SGD", "Adam", "no 'betas', so it was not saved from Adam"},
           {"NAdam", "Adam", "no 'amsgrad', so it was not saved from Adam"},
           {"LBFGS", "SGD", "It has 1 parameter groups, and this optimizer 3"},
           {"lacking", "Adam", "parameter 1 has no 'max_exp_avg_sq'"},
           {"extra", "Adam",
            "has 'compensation', which LibTorch's Adam does not keep"},
           {"stray", "Adam", "state for '9', which is in none of its groups"},
           {"fraction", "Adam", "Its 'step' is 1.5, and should be a count"}}) {
    const Resumed resumed(others[name], type);
    const nntidy::Checkpoint checkpoint(resumed.holder, *resumed.optimizer);
    const std::string before = checkpoint.to_bytes();
    EXPECT_REFUSED(resumed.load(), words);
    EXPECT_EQ(checkpoint.to_bytes(), before) << name;
  }
}

TEST(PythonsOptimizer, NeedsTheSameParametersInTheSameOrder) {
  const Resumed adam(nntidy::read_value("others.pt", "Adam"), "Adam");
  auto &first = adam.optimizer->param_groups()[0].params();
  std::swap(first[0], first[1]);
  EXPECT_REFUSED(
      adam.load(),
      "The state of '0' has the shape [2, 3], and the parameter [3]");
  first.push_back(first[0]);
  EXPECT_REFUSED(adam.load(), "unique_parameters");
  first.resize(1);
  EXPECT_REFUSED(adam.load(),
                 "Its group 0 has 2 parameters, and this optimizer's has 1");

  const Resumed lbfgs(nntidy::read_value("others.pt", "LBFGS"), "LBFGS");
  lbfgs.optimizer->param_groups()[0].params()[0] = torch::zeros(1);
  EXPECT_REFUSED(lbfgs.load(),
                 "parameters of 13 elements, and this optimizer's have 8");
}

TEST(PythonsOptimizer, IsNotAWholeFileOrACheckpointsPart) {
  const Resumed sgd(nntidy::read_value("others.pt", "SGD"), "SGD");
  EXPECT_REFUSED(nntidy::load_state_dict(*sgd.optimizer, sgd.run),
                 "('type', 'before', 'optimizer', 'after'). Name the part");
  const std::string own =
      nntidy::Checkpoint(sgd.holder, *sgd.optimizer).to_bytes();
  EXPECT_REFUSED(nntidy::load_state_dict(*sgd.optimizer,
                                         nntidy::from_bytes(own, "optimizer")),
                 "A nntidy::Checkpoint wrote it");
}

} // namespace
