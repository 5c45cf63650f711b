// test/python/ties.test compares a tied model's training with Python's.
#include "support.h"
#include "tied_by_mark.h"

#include <thread>

namespace {
using namespace support;
using tied::Holder;
using tied::Marked;
using tied::Table;

class Tie : public Scratch {};

/// A model that `build` fills in `reset()`.
struct Built : nn::Cloneable<Built> {
  using Build = std::function<void(Built &)>;

  explicit Built(Build given) : build(std::move(given)) { Built::reset(); }
  void reset() override {
    embed = register_module("embed", nn::Embedding(5, 3));
    head = register_module("head", nn::Linear(3, 5));
    build(*this);
  }

  Build build;
  nn::Embedding embed{nullptr};
  nn::Linear head{nullptr};
  Table first{nullptr}, second{nullptr};
  std::shared_ptr<Built> inner;
  Tensor own;
};

void tie_head(Built &self) {
  nntidy::tie(self, self.head->weight, self.embed->weight);
}
void tie_nothing(Built &) {}
void add_tables(Built &self) {
  self.first = self.register_module("first", Table());
  self.second = self.register_module("second", Table());
}

struct Plain : Open {
  nn::Embedding embed{register_module("embed", nn::Embedding(5, 3))};
  nn::Linear head{register_module("head", nn::Linear(3, 5))};

  void tie() { nntidy::tie(*this, head->weight, embed->weight); }
  Tensor loss() { return head(embed(torch::arange(5))).square().mean(); }
};

std::vector<std::string> parameter_keys(nntidy::ModuleRef model) {
  return model->named_parameters().keys();
}

/// Also checks that the copy has the original's values and keys, and none of
/// its memory.
template <typename Model> std::shared_ptr<Model> cloned(const Model &model) {
  const auto keys = parameter_keys(model);
  auto copy = std::dynamic_pointer_cast<Model>(model.clone());
  EXPECT_EQ(parameter_keys(model), keys);
  EXPECT_EQ(parameter_keys(copy), keys);
  const auto before = nntidy::state_dict(model);
  EXPECT_TRUE(same(nntidy::state_dict(copy), before));
  for (const auto &item : nntidy::state_dict(copy))
    EXPECT_FALSE(item->is_alias_of(before[item.key()])) << item.key();
  return copy;
}

#define EXPECT_TIED(a, b) EXPECT_TRUE((a).is_same(b))

TEST_F(Tie, IsSteppedOnceByAPlainOptimizer) {
  Plain model;
  model.tie();
  EXPECT_TIED(model.head->weight, model.embed->weight);
  EXPECT_THAT(parameter_keys(model), ElementsAre("embed.weight", "head.bias"));
  EXPECT_EQ(model.children().size(), 2U);

  optim::SGD optimizer(model.parameters(), 0.1);
  model.loss().backward();
  const Tensor wanted = model.embed->weight - 0.1 * model.embed->weight.grad();
  optimizer.step();
  EXPECT_TRUE(close(model.head->weight, wanted));
  model.zero_grad();
  EXPECT_FALSE(model.head->weight.grad().defined());
}

TEST_F(Tie, TheFirstKeyIsTheParameterWhicheverIsTheSource) {
  Plain model;
  const Tensor source = model.head->weight;
  nntidy::tie(model, model.embed->weight, source);
  EXPECT_TIED(model.embed->weight, source);
  EXPECT_THAT(parameter_keys(model), ElementsAre("embed.weight", "head.bias"));
}

TEST_F(Tie, MendsWhatWasTiedByHand) {
  Open twice;
  Tensor a = twice.register_parameter("a", torch::ones(2));
  Tensor b = twice.register_parameter("b", a);
  nntidy::tie(twice, b, a);
  nntidy::tie(twice, b, a);
  EXPECT_THAT(parameter_keys(twice), ElementsAre("a"));
  EXPECT_THAT(nntidy::state_dict(twice).keys(), ElementsAre("a", "b"));

  Plain assigned;
  assigned.head->weight = assigned.embed->weight;
  assigned.tie();
  EXPECT_TIED(assigned.head->named_buffers()["weight"], assigned.embed->weight);

  Plain by_key;
  auto named = by_key.named_parameters();
  nntidy::tie(by_key, named["head.weight"], named["embed.weight"]);
  EXPECT_TIED(by_key.head->weight, by_key.embed->weight);
}

TEST_F(Tie, AParameterListKeepsItsEntry) {
  Plain model;
  const auto list = model.register_module(
      "list", nn::ParameterList(torch::ones({5, 3}), torch::ones({5, 3})));
  nntidy::tie(model, list->at(0), model.embed->weight);
  EXPECT_TIED(list->at(0), model.embed->weight);
  EXPECT_THAT(parameter_keys(model),
              ElementsAre("head.weight", "head.bias", "list.0", "list.1"));
  EXPECT_REFUSED(nntidy::tie(model, list->at(1), list->at(0)),
                 "only one of them can be in a ParameterList");
}

TEST_F(Tie, RefusesWithTheCauseAndChangesNothing) {
  Plain model;
  Table table(model.register_module("table", Table()));
  Tensor stray = torch::ones({5, 3}), undefined, copy = table->weight;
  Tensor buffer = model.register_buffer("mask", torch::ones({5, 3}));
  Tensor &weight = model.embed->weight;
  const auto before = nntidy::snapshot(model);
  EXPECT_REFUSED(nntidy::tie(model, stray, weight),
                 "the tied tensor, float32 [5, 3], is not a parameter of");
  EXPECT_REFUSED(nntidy::tie(model, weight, stray), "the source tensor, float");
  EXPECT_REFUSED(nntidy::tie(model.head, model.head->weight, weight),
                 "pass a model that has both");
  EXPECT_REFUSED(nntidy::tie(model, undefined, weight), "is undefined");
  EXPECT_REFUSED(nntidy::tie(model, buffer, weight), "it is a buffer");
  EXPECT_REFUSED(nntidy::tie(model, weight, weight), "to itself");
  EXPECT_REFUSED(nntidy::tie(model, model.head->bias, weight),
                 "to 'embed.weight': their shapes are [5] and [5, 3].");
  EXPECT_REFUSED(nntidy::tie(model, copy, weight), "not a copy");
  EXPECT_REFUSED(nntidy::tie(torch::jit::Module("Script"), stray, weight),
                 "Tie in Python");
  EXPECT_TRUE(same(nntidy::state_dict(model), before));
  EXPECT_EQ(model.parameters().size(), 4U);

  model.tie();
  EXPECT_REFUSED(nntidy::tie(model, weight, table->weight),
                 "it is already one tensor with 'head.weight'");
}

TEST_F(Tie, LastsThroughConversionAndLoading) {
  const auto untied = std::make_shared<Plain>(),
             saved = std::make_shared<Plain>();
  auto model = std::make_shared<Plain>();
  saved->tie();
  model->tie();
  const auto expect_weight = [&](const Tensor &wanted) {
    EXPECT_TIED(model->head->weight, model->embed->weight);
    EXPECT_TRUE(model->head->weight.equal(wanted));
    EXPECT_TRUE(model->head->weight.requires_grad());
    EXPECT_EQ(model->parameters().size(), 2U);
  };
  const std::string path = folder / "model.pt";

  // As in Python, the later key of a file with two values wins.
  torch::save(untied, path);
  torch::load(model, path);
  expect_weight(untied->head->weight);

  torch::save(saved, path);
  torch::load(model, path);
  expect_weight(saved->embed->weight);
  auto reader = std::make_shared<Plain>();
  torch::load(reader, path);
  EXPECT_TRUE(reader->head->weight.equal(saved->embed->weight));

  EXPECT_REFUSED(nntidy::load_state_dict(model, nntidy::state_dict(untied)),
                 "embed.weight and head.weight");
  for (const std::string kept : {"embed.weight", "head.weight"}) {
    const Tensor weight = torch::randn({5, 3});
    nntidy::write_state_dict({{kept, weight}, {"head.bias", torch::ones(5)}},
                             folder / "one.safetensors");
    nntidy::load_state_dict(
        model, nntidy::read_state_dict(folder / "one.safetensors"));
    expect_weight(weight);
  }

  const Tensor wide = model->embed->weight.to(torch::kDouble);
  model->to(torch::kDouble);
  expect_weight(wide);
}

TEST_F(Tie, BothKeysAreParametersToTheRestOfTheRuntime) {
  Plain model, resumed;
  model.tie();
  resumed.tie();
  EXPECT_THAT(nntidy::state_dict(model).keys(),
              ElementsAre("embed.weight", "head.weight", "head.bias"));
  nntidy::freeze(model.head);
  EXPECT_FALSE(model.embed->weight.requires_grad());
  nntidy::unfreeze(model, "head.weight");
  EXPECT_TRUE(model.embed->weight.requires_grad());
  nntidy::unfreeze(model);

  optim::Adam optimizer(model.parameters()), next(resumed.parameters());
  const auto report = nntidy::audit(
      model, optimizer, [&] { return model.loss(); }, {.out = nullptr});
  EXPECT_TRUE(report.ok()) << report;
  EXPECT_THAT(c10::str(report), HasSubstr("20 parameters, 0 faults"));

  const auto update = [](Plain &each, optim::Optimizer &its) {
    its.zero_grad();
    each.loss().backward();
    its.step();
  };
  update(model, optimizer);
  nntidy::Checkpoint(model, optimizer).save(folder / "run.pt");
  nntidy::Checkpoint(resumed, next).load(folder / "run.pt");
  update(model, optimizer);
  update(resumed, next);
  EXPECT_TRUE(same(nntidy::state_dict(resumed), nntidy::state_dict(model)));
  EXPECT_TIED(resumed.head->weight, resumed.embed->weight);
}

TEST_F(Tie, MarksTieLayersAndTensors) {
  const Marked model;
  const auto once = cloned(model), twice = cloned(*once);
  for (const Marked *each : {&model, &std::as_const(*twice)}) {
    EXPECT_TIED(each->head->weight, each->embed->weight);
    EXPECT_TIED(each->table->weight, each->embed->weight);
    EXPECT_TIED(each->out, each->embed->weight);
    EXPECT_TIED(each->named_parameters()["out"], each->out);
    EXPECT_THAT(parameter_keys(each), ElementsAre("gain", "out", "head.bias"));
  }
  once->out.requires_grad_(false);
  EXPECT_FALSE(cloned(*once)->head->weight.requires_grad());
}

TEST_F(Tie, AGeneratedClassClonesATieMadeByHand) {
  nn::Embedding embed(5, 3);
  nn::Linear head(3, 5);
  const Holder model(nn::Sequential(embed, head).ptr());
  nntidy::tie(model, head->weight, embed->weight);
  const auto copy = cloned(model);
  auto &layers = *copy->held->as<nn::Sequential>();
  EXPECT_TIED(layers.at<nn::LinearImpl>(1).weight,
              layers.at<nn::EmbeddingImpl>(0).weight);
}

TEST_F(Tie, AContainerDoesNotCloneItsEndsApart) {
  nn::Embedding embed(5, 3);
  nn::Linear head(3, 5);
  const nn::ModuleList list(embed, std::make_shared<Holder>(head.ptr()));
  nntidy::tie(list, head->weight, embed->weight);
  EXPECT_REFUSED(list->clone(), "'held.weight' is tied to a parameter outside");
  EXPECT_EQ(cloned(Holder(list.ptr()))->parameters().size(), 2U);
}

TEST_F(Tie, ACloneableThatTiesInResetIsClonedTied) {
  const Built model([](Built &self) {
    tie_head(self);
    add_tables(self);
    nntidy::tie(self, self.second->weight, self.first->weight);
    self.inner = self.register_module(
        "inner", std::make_shared<Built>([](Built &inner) {
          inner.own = inner.register_parameter("own", torch::ones({5, 3}));
          nntidy::tie(inner, inner.own, inner.embed->weight);
        }));
    nntidy::tie(self, self.inner->head->weight, self.embed->weight);
  });
  const auto check = [](const Built &copy) {
    EXPECT_TIED(copy.head->weight, copy.embed->weight);
    EXPECT_TIED(copy.inner->head->weight, copy.embed->weight);
    EXPECT_TIED(copy.second->weight, copy.first->weight);
    EXPECT_TIED(copy.inner->own, copy.inner->embed->weight);
    EXPECT_TIED(copy.named_parameters()["embed.weight"], copy.embed->weight);
    EXPECT_EQ(copy.parameters().size(), 5U);
  };
  const auto once = cloned(model);
  check(*once);
  check(*cloned(*once));
  check(*cloned(Holder(once))->held->as<Built>());
}

TEST_F(Tie, ACloneableClonesItsOwnAliases) {
  const Built model([](Built &self) {
    const Tensor first = self.register_parameter("first", torch::rand({5, 3}));
    self.own = self.register_parameter("own", first);
    nntidy::tie(self, self.own, first);
    nntidy::tie(self, self.head->weight, first);
  });
  const auto holder = cloned(Holder(cloned(model)));
  const Built &copy = *holder->held->as<Built>();
  EXPECT_TIED(copy.own, copy.parameters()[0]);
  EXPECT_TIED(copy.own, copy.head->weight);
}

TEST_F(Tie, ACloneableTiesInsideItsContainersAndSavesAsBefore) {
  const auto build = [](Built &self) {
    nn::Linear deep(3, 5);
    self.register_module("layers", nn::Sequential(nn::Tanh(), deep));
    nntidy::tie(self, deep->weight, self.embed->weight);
  };
  const auto copy = cloned(Built(build));
  auto &layers = *copy->named_children()["layers"]->as<nn::Sequential>();
  EXPECT_TIED(layers.at<nn::LinearImpl>(1).weight, copy->embed->weight);

  auto untied = std::make_shared<Built>([](Built &self) {
    self.register_module("layers",
                         nn::Sequential(nn::Tanh(), nn::Linear(3, 5)));
  });
  const std::string path = folder / "model.pt";
  torch::save(copy, path);
  torch::load(untied, path);
  EXPECT_TRUE(same(nntidy::state_dict(untied), nntidy::state_dict(copy)));
  torch::save(untied, path);
  auto loaded = std::make_shared<Built>(build);
  torch::load(loaded, path);
  EXPECT_TRUE(same(nntidy::state_dict(loaded), nntidy::state_dict(copy)));
}

TEST_F(Tie, ACloneFollowsTheOriginalAndNotItsReset) {
  Built model(tie_head);
  model.head = model.replace_module("head", nn::Linear(3, 5));
  const auto copy = cloned(model);
  EXPECT_FALSE(copy->head->weight.is_same(copy->embed->weight));
}

TEST_F(Tie, ACloneThatCannotKeepItThrows) {
  Built outside_reset(tie_nothing);
  tie_head(outside_reset);
  EXPECT_REFUSED(outside_reset.clone(), "inside reset()");
  EXPECT_REFUSED(outside_reset.head->clone(), "inside reset()");

  const auto tables = std::make_shared<Built>(add_tables);
  const Holder hidden(tables);
  nntidy::tie(hidden, tables->second->weight, tables->first->weight);
  const auto keys = parameter_keys(hidden);
  EXPECT_REFUSED(hidden.clone(),
                 "'held.second.weight' is tied to 'held.first.weight', and the "
                 "copy has it in a member that nntidy cannot reach");
  EXPECT_EQ(parameter_keys(hidden), keys);
}

TEST_F(Tie, ThreadsCloneOneModel) {
  const Marked marked;
  const Built built(tie_head);
  const auto work = [&] {
    for (int i = 0; i < 50; ++i) {
      EXPECT_EQ(marked.clone()->parameters().size(), 3U);
      EXPECT_EQ(built.clone()->parameters().size(), 2U);
    }
  };
  std::thread other(work);
  work();
  other.join();
}

} // namespace
