#include "host_device.h"
#include "support.h"

namespace state_dict_test {
using namespace support;
using State = Scratch;

std::shared_ptr<Open> tied_pair() {
  auto model = std::make_shared<Open>();
  const auto shared = model->register_parameter("first", torch::randn(3));
  model->register_parameter("second", shared);
  return model;
}

TEST_F(State, GoesModuleByModuleOnAnyKindOfHandle) {
  auto net = small_net();
  const auto keys = nntidy::state_dict(net).keys();
  EXPECT_THAT(keys, ElementsAre("0.weight", "0.bias", "1.weight", "1.bias",
                                "1.running_mean", "1.running_var",
                                "1.num_batches_tracked", "3.weight", "3.bias"));
  EXPECT_EQ(nntidy::state_dict(*net).keys(), keys);
  EXPECT_EQ(nntidy::state_dict(net.ptr()).keys(), keys);
  EXPECT_EQ(nntidy::state_dict(net.get()).keys(), keys);
  const nn::LinearImpl on_the_stack(1, 1);
  EXPECT_EQ(nntidy::state_dict(on_the_stack).size(), 2U);
  EXPECT_REFUSED(nntidy::state_dict(nn::Linear(nullptr)), "null");
}

TEST_F(State, NamesARegistryThatCannotBeWalked) {
  Open clash, hollow;
  clash.register_parameter("x", torch::ones(1));
  clash.register_buffer("x", torch::ones(1));
  EXPECT_REFUSED(nntidy::state_dict(clash), "both have the key 'x'");
  hollow.register_module("inner", std::shared_ptr<Open>());
  EXPECT_REFUSED(nntidy::state_dict(hollow), "'inner' is null");
}

TEST_F(State, ASnapshotStaysWhileTheStateMoves) {
  auto net = small_net();
  const auto live = nntidy::state_dict(net), kept = nntidy::snapshot(net);
  optim::SGD optimizer(net->parameters(), 0.1);
  one_update(net, optimizer);
  EXPECT_TRUE(same(live, nntidy::state_dict(net)));
  EXPECT_FALSE(same(kept, live));
  nntidy::load_state_dict(net, kept);
  EXPECT_TRUE(same(kept, live));
  one_update(net, optimizer);
  EXPECT_FALSE(kept["3.bias"].equal(live["3.bias"]));
}

TEST_F(State, OneErrorListsEverythingAndNothingIsLoaded) {
  auto net = small_net();
  const auto before = nntidy::snapshot(net);
  auto state =
      nntidy::rename_prefix(nntidy::state_dict(small_net()), "3.", "head.");
  state["0.weight"] = torch::zeros({1, 3});
  state["1.num_batches_tracked"] = torch::full({}, 0.5);
  state.erase("1.bias");
  state.insert("extra", torch::zeros(9));
  EXPECT_REFUSED(nntidy::load_state_dict(net, state), R"(Missing keys (3):
  1.bias
  3.weight
  3.bias
Unexpected keys (3):
  head.weight
  head.bias
  extra
Wrong shapes (1):
  0.weight: expected float32 [5, 3], found float32 [1, 3]
Wrong dtypes (1):
  1.num_batches_tracked: expected int64 [], found float32 []
Likely renames:
  head.* -> 3.* (2 keys)");
  EXPECT_TRUE(same(before, nntidy::state_dict(net)));

  const auto left = nntidy::load_state_dict(net, state, nntidy::lenient);
  EXPECT_THAT(left.missing_keys, ElementsAre("1.bias", "3.weight", "3.bias"));
  EXPECT_EQ(left.unexpected_keys.size(), 3U);
  EXPECT_EQ(left.wrong_shapes.at(0).key, "0.weight");
  EXPECT_TRUE(nntidy::state_dict(net)["0.bias"].equal(state["0.bias"]));
  EXPECT_TRUE(nntidy::state_dict(net)["0.weight"].equal(before["0.weight"]));
}

TEST_F(State, NothingIntoNothingIsAnError) {
  Open model;
  model.register_module("activation", nn::ReLU());
  const auto state = nntidy::state_dict(model);
  nntidy::write_state_dict(state, folder / "empty.pt");
  const char *words = "The state is empty, and support::Open has no registered";
  EXPECT_REFUSED(nntidy::load_state_dict(model, state), words);
  EXPECT_REFUSED(nntidy::load_state_dict(model, state, nntidy::lenient), words);
  EXPECT_REFUSED(nntidy::load_state_dict(model, folder / "empty.pt"), words);
  EXPECT_EQ(nntidy::load_state_dict(nn::Linear(1, 1), state, nntidy::lenient)
                .missing_keys.size(),
            2U);
}

TEST_F(State, ACheckpointLoadsAPartWithoutTensors) {
  nn::Linear model(1, 1);
  const nn::MSELoss loss;
  nntidy::Checkpoint checkpoint(model);
  checkpoint.add("loss", loss);
  const Tensor saved = model->bias.detach().clone();
  const std::string bytes = checkpoint.to_bytes();
  model->bias.detach().add_(1);
  checkpoint.load_bytes(bytes);
  EXPECT_TRUE(model->bias.equal(saved));
}

TEST_F(State, SuggestsAPrefixOrAnotherNameForATensor) {
  const auto own = nntidy::state_dict(small_net());
  EXPECT_THAT(
      c10::str(nntidy::diff(own, nntidy::rename_prefix(own, "", "module."))),
      HasSubstr("Likely renames:\n  module.* -> * (9 keys"));
  EXPECT_THAT(c10::str(nntidy::diff(
                  own, nntidy::rename_prefix(own, "1.weight", "1.gamma"))),
              HasSubstr("Likely renames:\n  1.gamma -> 1.weight\n"));
  EXPECT_THAT(nntidy::diff({{"a.weight", torch::ones(2)}},
                           {{"b.weight", torch::ones(3)}})
                  .likely_renames,
              IsEmpty());
  EXPECT_TRUE(nntidy::diff(own, own).empty());
}

TEST_F(State, KeepsTheModelsDtypeAndDevice) {
  auto wide = small_net(), net = small_net();
  wide->to(torch::kDouble);
  net->to(host_device());
  nntidy::load_state_dict(net, nntidy::state_dict(wide));
  const auto loaded = nntidy::state_dict(net);
  EXPECT_EQ(loaded["0.weight"].device(), host_device());
  EXPECT_TRUE(loaded["0.weight"].cpu().equal(
      nntidy::state_dict(wide)["0.weight"].to(torch::kFloat)));
  EXPECT_EQ(loaded["1.num_batches_tracked"].dtype(), torch::kLong);
}

TEST_F(State, RefusesAValueThatWouldOverflow) {
  Open model;
  model.register_buffer("mask", torch::zeros(2, torch::kHalf));
  nntidy::load_state_dict(model, {{"mask", torch::tensor({0.1F, -INFINITY})}});
  EXPECT_REFUSED(
      nntidy::load_state_dict(model, {{"mask", torch::full(2, 1e5)}}),
      "Wrong dtypes");
}

TEST_F(State, TakesItsOwnTensorsUnderSwappedKeys) {
  Open model;
  const auto a = model.register_parameter("a", torch::zeros(2)),
             b = model.register_parameter("b", torch::ones(2));
  nntidy::load_state_dict(model, {{"a", b}, {"b", a}});
  EXPECT_TRUE(a.equal(torch::ones(2)) && b.equal(torch::zeros(2)));
}

TEST_F(State, TiedWeightsAreOneTensor) {
  const auto model = tied_pair();
  EXPECT_EQ(nntidy::unique_parameters(model).size(), 1U);
  const auto kept = nntidy::snapshot(model);
  EXPECT_TRUE(kept["first"].is_alias_of(kept["second"]));
  nntidy::load_state_dict(model, {{"second", torch::ones(3)}});
  EXPECT_TRUE(model->parameters()[0].equal(torch::ones(3)));
  EXPECT_REFUSED(nntidy::load_state_dict(model, {{"first", torch::ones(3)},
                                                 {"second", torch::zeros(3)}}),
                 "different values (1):\n  first and second");
  EXPECT_REFUSED(nntidy::unique_parameters(nn::ReLU()),
                 "no registered parameter");
}

TEST_F(State, RenamesWithoutLosingATensor) {
  const nntidy::StateDict state{{"a", torch::ones(1)}, {"b", torch::ones(1)}};
  const auto keep_a = [](const std::string &key) {
    return key == "a" ? std::optional(key + key) : std::nullopt;
  };
  EXPECT_THAT(nntidy::rename_keys(state, keep_a).keys(), ElementsAre("aa"));
  EXPECT_REFUSED(nntidy::rename_prefix(state, "a", "b"), "both become 'b'");
  EXPECT_REFUSED(nntidy::rename_prefix(state, "c", ""),
                 "No key starts with 'c'");
}

TEST_F(State, AFrozenLayerIsNotSteppedEvenWithAnOldGradient) {
  auto net = small_net();
  optim::AdamW optimizer(net->parameters());
  one_update(net, optimizer);
  nntidy::freeze(net, "0");
  const auto before = nntidy::snapshot(net);
  optimizer.step();
  EXPECT_TRUE(nntidy::state_dict(net)["0.weight"].equal(before["0.weight"]));
  EXPECT_FALSE(nntidy::state_dict(net)["3.weight"].equal(before["3.weight"]));
  nntidy::unfreeze(net);
  EXPECT_TRUE(net->parameters()[0].requires_grad());
  EXPECT_REFUSED(nntidy::freeze(net, "0.w"), "no parameter under '0.w'");
}

} // namespace state_dict_test
