// Marked classes of every kind. twin.py has `NetImpl` in Python.
#pragma once

#include <nntidy/module.h>

namespace models {

namespace nn = torch::nn;

template <typename Activation, int Width = 4>
class BlockImpl : public nntidy::Cloneable<BlockImpl<Activation, Width>> {
  NNTIDY_MODULE(BlockImpl);

public:
  BlockImpl() { register_members(); }

  torch::Tensor forward(torch::Tensor x) {
    return activation_(norm_(linear_(x))) * gain_;
  }

private:
  nn::Linear linear_{Width, Width};
  nn::BatchNorm1d norm_{Width};
  Activation activation_;
  NNTIDY_PARAMETER torch::Tensor gain_ = torch::ones(Width);
};
using Block = nn::ModuleHolder<BlockImpl<nn::Tanh>>;

struct NetImpl : nntidy::Cloneable<NetImpl> {
  NNTIDY_MODULE(NetImpl);

  struct Gate : nntidy::Cloneable<Gate> {
    NNTIDY_MODULE(Gate);
    nn::Dropout dropout{0.5};
    NNTIDY_PARAMETER torch::Tensor open = torch::rand(4);

    Gate() { register_members(); }
    torch::Tensor forward(torch::Tensor x) { return dropout(x) * open; }
  };

  NNTIDY_NAME("stem") nn::Linear input { nullptr };
  std::vector<Block> blocks;
  std::array<std::vector<nn::Linear>, 2> grid;
  NNTIDY_NAME("conv{+1}") std::deque<nn::Linear> convs;
  std::map<std::string, nn::Linear> heads;
  std::unordered_map<int, nn::Linear> experts;
  std::shared_ptr<Gate> gate;
  nn::AnyModule any;
  nn::Sequential named{nullptr};
  nn::ModuleList list;
  nn::ModuleDict dict;
  nn::ParameterList offsets;
  std::optional<nn::Linear> present, absent;
  NNTIDY_OPTIONAL nn::Linear spare{nullptr};
  NNTIDY_PARAMETER std::map<std::string, torch::Tensor> gates;
  NNTIDY_PARAMETER torch::Tensor small;
  NNTIDY_PARAMETER NNTIDY_FROZEN torch::Tensor fixed;
  NNTIDY_BUFFER torch::Tensor scale, order, mask;
  NNTIDY_BUFFER std::vector<torch::Tensor> means;
  NNTIDY_TRANSIENT torch::Tensor positions;
  NNTIDY_TRANSIENT std::vector<torch::Tensor> tables;
  NNTIDY_IGNORE mutable torch::Tensor scratch;
  NNTIDY_IGNORE nn::Linear topic{nullptr};

  NetImpl() { NetImpl::reset(); }

  void reset() override {
    const auto linear = [] { return nn::Linear(4, 4); };
    input = nn::Linear(3, 4);
    blocks.resize(2);
    grid = {{{linear()}, {linear(), linear()}}};
    convs = {linear(), linear()};
    heads = {{"topic", linear()}, {"mood", linear()}};
    experts = {{7, linear()}, {3, linear()}};
    gate = std::make_shared<Gate>();
    any = nn::AnyModule(linear());
    named = nn::Sequential({{"first", linear()}, {"squash", nn::Tanh()}});
    list->push_back(linear());
    dict->update({{"only", linear().ptr()}});
    offsets->append(torch::rand(4));
    present = linear();
    gates = {{"input", torch::rand(4)}};
    small = 0.02 * torch::randn(4, torch::requires_grad());
    fixed = torch::rand(4);
    scale = torch::rand(4);
    order = torch::tensor({257, 1, 2, 3});
    mask = torch::ones(4, torch::kBool);
    means = {torch::rand(4), torch::rand(4)};
    positions = torch::arange(4.0);
    tables = {torch::ones(4)};
    scratch = torch::zeros(1);
    topic = heads.at("topic");
    register_members();
  }

  torch::Tensor forward(torch::Tensor x) {
    x = input(x) + positions * tables[0] - means[0] * means[1];
    for (auto &block : blocks)
      x = block->forward(x);
    for (auto &row : grid)
      for (auto &cell : row)
        x = x + cell(x);
    for (auto &conv : convs)
      x = x + conv(x);
    x = gate->forward(x) + experts.at(3)(x) + experts.at(7)(x);
    x = any.forward(x) + named->forward(x) + (present ? (*present)(x) : x);
    x = list[0]->as<nn::Linear>()->forward(x) +
        dict["only"]->as<nn::Linear>()->forward(x);
    x = x * gates.at("input") * fixed * scale + small + offsets->at(0);
    return topic(x) + heads.at("mood")(x);
  }
};
TORCH_MODULE(Net);

struct Base : nntidy::Cloneable<Base> {
  NNTIDY_MODULE(Base);
  nn::Linear body{2, 2};

  Base() { register_members(); }
};

struct Derived : Base {
  NNTIDY_MODULE(Derived);
  NNTIDY_FROZEN nn::Linear head{2, 1};

  Derived() { register_members(); }
};

/// Leaves the call to its subclass, which gives the member its value.
template <typename Layer> struct Skeleton : nntidy::Module {
  NNTIDY_MODULE(Skeleton);
  Layer layer{nullptr};
  int depth = 0;
};

template <typename Layer> struct Fleshed : Skeleton<Layer> {
  NNTIDY_MODULE(Fleshed);
  NNTIDY_BUFFER torch::Tensor count = torch::zeros(1);

  Fleshed() {
    this->layer = Layer(2, 2);
    register_members();
  }
};

/// Its members come from the caller, so a test can make any of them wrong.
struct Given : nntidy::Cloneable<Given> {
  NNTIDY_MODULE(Given);
  nn::Linear head_{nullptr};
  nn::Linear twin{nullptr};
  std::map<std::string, std::vector<nn::Linear>> rows;
  NNTIDY_PARAMETER torch::Tensor weight;

  explicit Given(const std::function<void(Given &)> &change) {
    head_ = twin = nn::Linear(2, 2);
    weight = head_->weight;
    change(*this);
    register_members();
  }
};

} // namespace models

#include "models.gen.h"
