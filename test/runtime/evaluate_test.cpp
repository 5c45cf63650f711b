#include "support.h"

namespace evaluate_test {
using namespace support;
using Evaluation = Scratch;

TEST_F(Evaluation, TheGuardRestoresEachModeAfterAnException) {
  auto net = small_net();
  net[1]->eval();
  EXPECT_REFUSED(
      [&] {
        const nntidy::EvalGuard guard(net);
        EXPECT_FALSE(net[2]->is_training());
        EXPECT_FALSE(net->forward(torch::ones({1, 3})).requires_grad());
        TORCH_CHECK(false, "thrown");
      }(),
      "thrown");
  EXPECT_TRUE(net->is_training() && net[2]->is_training() &&
              torch::GradMode::is_enabled());
  EXPECT_FALSE(net[1]->is_training());

  net->eval();
  net[2]->train();
  static_cast<void>(nntidy::EvalGuard(net));
  EXPECT_TRUE(net[2]->is_training() && !net->is_training());
}

TEST_F(Evaluation, AnyBatchSizeGivesTheScoresOfTheWholeSet) {
  nn::Conv1d model(2, 4, 1);
  const auto x = torch::randn({47, 2, 3}),
             y = torch::randint(0, 4, {47, 3}, torch::kLong);
  y.narrow(0, 0, 5).fill_(2);
  const auto options = nn::functional::CrossEntropyFuncOptions()
                           .weight(torch::rand(4))
                           .ignore_index(2)
                           .label_smoothing(0.1);
  const auto loss =
      nn::functional::cross_entropy(model(x), y, options).item<double>();
  const auto right = model(x)
                         .argmax(1)
                         .eq(y)
                         .masked_select(y.ne(2))
                         .to(torch::kDouble)
                         .mean()
                         .item<double>();
  for (const int64_t size : {1, 5, 16, 100}) {
    const auto scores = nntidy::evaluate(
        model,
        nntidy::DataLoader(nntidy::TensorDataset(x, y), {.batch_size = size}),
        [&](Tensor a, Tensor b) {
          return nntidy::classification(model(a), b, options);
        });
    EXPECT_NEAR(scores["loss"], loss, 1e-6) << size;
    EXPECT_NEAR(scores["accuracy"], right, 1e-12) << size;
  }
}

TEST_F(Evaluation, AByteLabelOf156IsNotIgnored) {
  const auto labels = torch::tensor({156, 3}),
             logits = torch::eye(200).index({labels});
  const auto scores = nntidy::classification(logits, labels.to(torch::kByte));
  EXPECT_EQ(scores["loss"].count.item<int64_t>(), 2);
  EXPECT_EQ(scores["accuracy"].count.item<int64_t>(), 2);
  EXPECT_EQ(scores["accuracy"].value.item<double>(), 1);
}

TEST_F(Evaluation, APlainLossCountsByRowsAndProbabilitiesDoToo) {
  nn::Identity model;
  const auto x = torch::randn({7, 3}), soft = torch::rand({7, 3}).softmax(1);
  nntidy::DataLoader loader(nntidy::TensorDataset(x, soft), {.batch_size = 5});
  EXPECT_NEAR(nntidy::evaluate(
                  model, loader,
                  [](const auto &batch) { return batch[0].mean(); })["loss"],
              x.mean().item<double>(), 1e-6);
  nntidy::DataLoader time_first(nntidy::TensorDataset{x}, {.batch_size = 5},
                                [](const auto &batch) { return batch[0].t(); });
  EXPECT_NEAR(nntidy::evaluate(model, time_first,
                               [](Tensor a) { return a.mean(); })["loss"],
              x.mean().item<double>(), 1e-6);
  EXPECT_NEAR(nntidy::evaluate(model, loader,
                               [](Tensor a, Tensor b) {
                                 return nntidy::cross_entropy(a, b);
                               })["loss"],
              nn::functional::cross_entropy(x, soft).item<double>(), 1e-6);
}

TEST_F(Evaluation, NothingIsAveragedInSilence) {
  nntidy::Metrics metrics;
  EXPECT_REFUSED(metrics.read(), "No batch");
  metrics.add(
      nntidy::classification(torch::ones({2, 3}), torch::full(2, -100)));
  EXPECT_REFUSED(metrics.read(), "every label is ignored");
  metrics.add("loss", {torch::tensor(INFINITY), 1});
  EXPECT_REFUSED(metrics.read(), "The loss is inf");
  EXPECT_REFUSED(nntidy::Mean(torch::ones(2), 2), "float32 [2] is not");
  EXPECT_REFUSED(
      nntidy::accuracy(torch::ones({4, 2}), torch::ones({4, 1}, torch::kLong)),
      "need labels of the shape [4]");
  EXPECT_REFUSED(
      nntidy::accuracy(torch::ones({4, 1}), torch::ones(4, torch::kLong)),
      "two or more classes");
}

} // namespace evaluate_test
