// What a recording holds. test/python/recordings.test compares recordings.
#include "support.h"

#include <thread>

namespace {
using namespace support;
using nntidy::Recording;

class Record : public Scratch {
protected:
  template <typename Forward>
  Recording recorded(nntidy::ModuleRef model, const Forward &forward) {
    nntidy::record(model, folder / "pass.pt", forward);
    return read();
  }
  Recording read() const {
    return Recording::from_value(nntidy::read_value(folder / "pass.pt"));
  }
};

std::vector<std::string> keys_of(const Recording &recording) {
  std::vector<std::string> keys;
  keys.reserve(recording.layers.size());
  for (const Recording::Call &call : recording.layers)
    keys.push_back(call.key);
  return keys;
}

TEST_F(Record, HasEachLayersInputAndOutputAndChangesNothing) {
  nn::Sequential net(nn::Linear(3, 4), nn::ReLU(nn::ReLUOptions(true)),
                     nn::Linear(4, 2));
  const Tensor x = torch::randn({5, 3});
  const Tensor hidden = net->at<nn::LinearImpl>(0).forward(x);
  const Tensor y =
      nntidy::record(net, folder / "pass.pt", [&] { return net->forward(x); });
  EXPECT_TRUE(y.equal(net->forward(x)));
  y.sum().backward();
  EXPECT_TRUE(net->parameters()[0].grad().defined());

  const Recording pass = read();
  ASSERT_THAT(keys_of(pass), ElementsAre("0", "2"));
  EXPECT_TRUE(pass.tensors[pass.layers[0].inputs.at(0)].equal(x));
  EXPECT_TRUE(pass.tensors[pass.layers[0].outputs.at(0)].equal(hidden));
  EXPECT_TRUE(pass.tensors[pass.layers[1].inputs.at(0)].equal(hidden.relu()));
  EXPECT_TRUE(pass.tensors[pass.outputs.at(0)].equal(y));
}

TEST_F(Record, ANormBeginsBeforeItsWeight) {
  Open model;
  const auto norm = model.register_module("norm", std::make_shared<Open>());
  const auto gains =
      norm->register_module("gains", nn::ParameterList(torch::rand(3)));
  const Tensor a = torch::randn({2, 3}), b = torch::randn({2, 3});
  const Recording pass = recorded(model, [&] {
    const Tensor x = a + b, scaled = x * x.square().mean(1, true).rsqrt();
    return scaled.to(torch::kDouble).type_as(gains->at(0)) * gains->at(0);
  });
  ASSERT_THAT(keys_of(pass), ElementsAre("norm"));
  EXPECT_TRUE(pass.tensors[pass.layers[0].inputs.at(0)].equal(a + b));
}

TEST_F(Record, ATiedWeightGoesToTheLayerThatUsesIt) {
  Open model;
  nn::Linear head(model.register_module(
      "head", nn::Linear(nn::LinearOptions(3, 5).bias(false))));
  nn::Embedding embed(model.register_module("embed", nn::Embedding(5, 3)));
  nntidy::tie(model, head->weight, embed->weight);
  const Tensor transposed = head->weight.t();
  const Recording pass = recorded(model, [&] {
    const Tensor x = embed(torch::arange(2)) + embed(torch::arange(2));
    return std::pair(head(x), std::vector{x.matmul(transposed)});
  });
  EXPECT_THAT(keys_of(pass), ElementsAre("embed", "embed", "head", "head"));
  EXPECT_EQ(pass.outputs.size(), 2U);
}

TEST_F(Record, LeavesOutLargeWeightsAndWhatNoFileHolds) {
  nn::Sequential net(nn::Linear(600, 600));
  const Recording pass = recorded(net, [&] {
    const Tensor x = torch::eye(600).slice(0, 0, 1).to_sparse().to_dense();
    return net->forward(x.clone());
  });
  EXPECT_THAT(keys_of(pass), ElementsAre("0"));
  recorded(net, [&] {
    return torch::ones(600).matmul(
        net->parameters()[0].to(torch::kDouble).t().to(torch::kFloat));
  });
  EXPECT_LT(std::filesystem::file_size(folder / "pass.pt"), 20'000U);
}

TEST_F(Record, KeepsWhatRanBeforeAnError) {
  nn::Sequential net(nn::Linear(3, 4), nn::Linear(5, 2));
  EXPECT_REFUSED(
      recorded(net, [&] { return net->forward(torch::ones({1, 3})); }),
      "cannot be multiplied");
  const Recording pass = read();
  EXPECT_THAT(pass.error, testing::Optional(HasSubstr("1x4 and 5x2")));
  ASSERT_THAT(keys_of(pass), ElementsAre("0", "1"));
  EXPECT_THAT(pass.layers[1].outputs, IsEmpty());
}

TEST_F(Record, RefusesWithTheCause) {
  nn::Linear layer(2, 2), other(2, 2);
  const auto forward = [&] { return layer(torch::ones(2)); };
  EXPECT_REFUSED(recorded(other, forward), "used no tensor of");
  EXPECT_REFUSED(recorded(layer,
                          [&] {
                            std::thread(forward).join();
                            return 0;
                          }),
                 "on this thread");
  EXPECT_REFUSED(nntidy::record(layer, folder / "a.safetensors", forward),
                 "a recording is a .pt file");
  EXPECT_REFUSED(nntidy::record(layer, folder, forward), "Cannot write");
  EXPECT_EQ(files(), 0);
  EXPECT_REFUSED(recorded(layer, [&] { return recorded(layer, forward); }),
                 "already running");
  EXPECT_EQ(recorded(layer, forward).outputs.size(), 1U);
  EXPECT_REFUSED(Recording::from_value(Value(3)), "not from nntidy::record");
}

} // namespace
