#include "host_device.h"
#include "models.h"

#include <gmock/gmock.h>
#include <nntidy/state_dict.h>

#include <sstream>

namespace {

using namespace models;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Local : nntidy::Module {
  NNTIDY_MODULE(Local);
  NNTIDY_PARAMETER const torch::Tensor constant = torch::ones(1);
  nn::Linear layers[2]{nn::Linear(1, 1), nn::Linear(1, 1)};
  std::vector<std::unique_ptr<int>> uncopyable;

  Local() { register_members(); }
};

auto state_of(const nn::Module &module) {
  auto state = module.named_parameters();
  state.update(module.named_buffers());
  return state;
}

template <typename T> std::shared_ptr<T> clone_of(const T &module) {
  return std::dynamic_pointer_cast<T>(module.clone());
}

void train(NetImpl &model, const torch::Tensor &x) {
  torch::optim::SGD optimizer(model.parameters(), 0.1);
  for (int step = 0; step < 2; ++step) {
    optimizer.zero_grad();
    model.forward(x).tanh().square().mean().backward();
    optimizer.step();
  }
}

template <typename Change> void expect_refused(Change change, const char *why) {
  EXPECT_THAT([&] { Given model(change); },
              ThrowsMessage<c10::Error>(HasSubstr(why)));
}

class Generated : public testing::Test {
protected:
  static Net seeded() {
    torch::manual_seed(1);
    return {};
  }

  Net model = seeded();
  torch::Tensor x = torch::randn({16, 3});
};

// twin.py compares the file with the same model in Python.
TEST_F(Generated, IsSavedForItsTwin) {
  train(*model, x);
  model->eval();
  torch::save(model, "net.pt");
  torch::save(std::vector{x, model(x).detach()}, "run.pt");
  nntidy::write_state_dict(nntidy::state_dict(model), "state.pt");
  EXPECT_EQ(model->named_buffers().size(), 13U);
}

TEST_F(Generated, EveryParameterTrainsUnlessFrozen) {
  const auto before = clone_of(*model)->named_parameters();
  // On batch statistics, a norm would cancel the biases before it.
  for (auto &block : model->blocks)
    block->eval();
  train(*model, x);
  for (const auto &parameter : model->named_parameters()) {
    EXPECT_EQ(parameter->equal(before[parameter.key()]),
              parameter.key() == "fixed")
        << parameter.key();
  }
}

TEST_F(Generated, EvalReachesEveryLayer) {
  EXPECT_FALSE(model(x).equal(model(x)));
  model->eval();
  EXPECT_TRUE(model(x).equal(model(x)));
  for (const auto &module : model->named_modules())
    EXPECT_FALSE(module.value()->is_training()) << module.key();
}

TEST_F(Generated, ConversionLeavesIntegersAlone) {
  model->to(torch::kBFloat16);
  EXPECT_EQ(model(x.to(torch::kBFloat16)).dtype(), torch::kBFloat16);
  EXPECT_EQ(model->positions.dtype(), torch::kBFloat16);
  EXPECT_EQ(model->order[0].item<int>(), 257);
  EXPECT_EQ(model->mask.dtype(), torch::kBool);
  EXPECT_EQ(model->named_buffers()["blocks.0.norm.num_batches_tracked"].dtype(),
            torch::kLong);
  EXPECT_EQ(model->scratch.dtype(), torch::kFloat);
}

TEST_F(Generated, EverythingMovesToAnotherDevice) {
  model->eval();
  const auto expected = model(x);
  model->to(host_device(), torch::kDouble);
  for (const auto &tensor : state_of(*model))
    EXPECT_EQ(tensor->device(), host_device()) << tensor.key();
  EXPECT_EQ(model->order.dtype(), torch::kLong);
  EXPECT_TRUE(model->scratch.is_cpu());
  const auto there = x.to(host_device(), torch::kDouble);
  EXPECT_TRUE(model(there)
                  .to(torch::kCPU, torch::kFloat)
                  .allclose(expected, 1e-4, 1e-5));
  EXPECT_ANY_THROW(model(x.to(torch::kDouble)));

  const auto before = model->small.detach().cpu();
  train(*model, there);
  model->to(torch::kCPU);
  EXPECT_FALSE(model->small.equal(before));
}

TEST_F(Generated, RoundTripIsExactAndSkipsTransients) {
  train(*model, x);
  model->positions.fill_(9);
  model->tables[0].fill_(9);
  std::stringstream file;
  torch::save(model, file);
  Net other;
  torch::load(other, file);
  const auto loaded = state_of(*other);
  for (const auto &tensor : state_of(*model))
    EXPECT_EQ(tensor->equal(loaded[tensor.key()]),
              tensor.key() != "positions" && tensor.key() != "tables.0")
        << tensor.key();
}

TEST(Checkpoint, OfTheHandWrittenClassStillLoads) {
  const auto old = std::make_shared<nn::Module>();
  old->register_module("linear", nn::Linear(4, 4));
  old->register_parameter("gain", torch::full(4, 3.0));
  const auto load = [&](Block &block) {
    std::stringstream file;
    torch::save(old, file);
    torch::load(block, file);
  };
  Block block;
  EXPECT_THAT([&] { load(block); },
              ThrowsMessage<c10::Error>(HasSubstr("has no 'norm'")));
  old->register_module("norm", nn::BatchNorm1d(4));
  load(block);
  EXPECT_EQ(block->named_parameters()["gain"][0].item<float>(), 3);
}

TEST_F(Generated, CloneIsEqualAndIndependent) {
  train(*model, x);
  model->eval();
  model->input->bias.requires_grad_(false);
  model->named[1]->train();
  const auto expected = model(x);
  const auto copy = clone_of(*model);
  EXPECT_TRUE(copy->forward(x).equal(expected));
  EXPECT_EQ(state_of(*copy).keys(), state_of(*model).keys());
  for (const auto &tensor : state_of(*copy)) {
    const auto original = state_of(*model)[tensor.key()];
    EXPECT_FALSE(tensor->is_alias_of(original)) << tensor.key();
    EXPECT_EQ(tensor->requires_grad(), original.requires_grad())
        << tensor.key();
  }
  for (const auto &module : copy->named_modules())
    EXPECT_EQ(module.value()->is_training(), module.key() == "named.squash");
  EXPECT_FALSE(copy->scratch.is_alias_of(model->scratch));
  EXPECT_TRUE(copy->is_transient("positions"));

  // Gradients reach the registry only if the members are what it holds.
  train(*copy, x);
  for (const auto &parameter : copy->named_parameters())
    EXPECT_EQ(parameter->grad().defined(), parameter->requires_grad())
        << parameter.key();
  EXPECT_TRUE(model(x).equal(expected));
}

TEST_F(Generated, CloneGoesToADevice) {
  for (const auto &tensor : state_of(*model->clone(host_device())))
    EXPECT_EQ(tensor->device(), host_device()) << tensor.key();
  EXPECT_TRUE(model->gates.at("input").is_cpu());
}

TEST(Clone, KeepsWhatIsSharedShared) {
  const Given model([](Given &self) {
    self.rows["tied"] = {nn::Linear(2, 2)};
    self.rows["tied"][0]->weight.set_data(self.weight);
  });
  const auto copy = clone_of(model);
  EXPECT_EQ(copy->head_.get(), copy->twin.get());
  EXPECT_TRUE(copy->weight.is_same(copy->head_->weight));
  EXPECT_TRUE(copy->weight.is_alias_of(copy->rows["tied"][0]->weight));
  EXPECT_FALSE(copy->weight.is_alias_of(model.weight));
}

TEST(Clone, WorksUnderLibTorchsOwnParents) {
  struct Parent : nn::Cloneable<Parent> {
    Block block{nullptr};
    Parent() { Parent::reset(); }
    void reset() override { block = register_module("block", Block()); }
  };
  Parent parent;
  parent.eval();
  const auto x = torch::randn({2, 4});
  EXPECT_TRUE(clone_of(parent)->block(x).equal(parent.block(x)));
  EXPECT_TRUE(clone_of(*nn::Sequential(parent.block))
                  ->forward(x)
                  .equal(parent.block(x)));
}

TEST(Clone, SaysWhyItCannot) {
  struct Unmarked : Derived {};
  const auto throws = [](const nn::Module &module, const char *why) {
    EXPECT_THAT([&] { module.clone(); },
                ThrowsMessage<c10::Error>(HasSubstr(why)));
  };
  throws(Local(), "derive it from nntidy::Cloneable<Local>");
  throws(Unmarked(), "needs NNTIDY_MODULE");
  throws(
      Given([](Given &self) { self.register_buffer("extra", torch::ones(1)); }),
      "'extra' is registered by hand");
}

TEST(Subclass, AddsItsMembersToItsBases) {
  const Derived model;
  EXPECT_THAT(model.named_children().keys(), ElementsAre("body", "head"));
  EXPECT_FALSE(model.head->weight.requires_grad());
  const auto copy = clone_of(model);
  ASSERT_TRUE(copy);
  EXPECT_EQ(copy->named_children()["head"], copy->head.ptr());
  EXPECT_FALSE(copy->head->weight.requires_grad());
  EXPECT_THAT(state_of(Fleshed<nn::Linear>()).keys(),
              ElementsAre("layer.weight", "layer.bias", "count"));
}

TEST(Registration, WorksInASourceFile) {
  EXPECT_THAT(Local().named_parameters().keys(),
              ElementsAre("constant", "layers.0.weight", "layers.0.bias",
                          "layers.1.weight", "layers.1.bias"));
}

TEST(Registration, NamesTheClassAndTheMemberThatIsWrong) {
  expect_refused([](Given &self) { self.head_ = nullptr; },
                 "Member 'head_' of Given is an empty module");
  expect_refused([](Given &self) { self.weight = torch::Tensor(); },
                 "Member 'weight' of Given is an undefined tensor");
  expect_refused([](Given &self) { self.rows["a"] = {self.twin, nullptr}; },
                 "Member 'rows[a][1]' of Given is an empty module");
  expect_refused([](Given &self) { self.rows["a.b"]; },
                 "Member 'rows[a.b]' of Given cannot be registered");
  expect_refused([](Given &self) { self.weight = torch::arange(2); },
                 "cannot be trained");
  expect_refused(
      [](Given &self) { self.register_buffer("head", torch::ones(1)); },
      "has the key 'head', which is already registered");
  expect_refused([](Given &self) { self.register_members(); },
                 "register_members() of Given has already run");
}

} // namespace

#include "module_test.gen.h"
