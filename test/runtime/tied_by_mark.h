// Classes with NNTIDY_TIED. Their code is inline, so that the tests build
// without the generator.
#pragma once

#include <nntidy/module.h>

namespace tied {

/// A layer whose members nntidy cannot find by itself.
struct TableImpl : torch::nn::Cloneable<TableImpl> {
  torch::Tensor weight;

  TableImpl() { TableImpl::reset(); }
  void reset() override {
    weight = register_parameter("weight", torch::randn({5, 3}));
  }
};
TORCH_MODULE(Table);

struct Marked : nntidy::Cloneable<Marked> {
  NNTIDY_MODULE(Marked) {
    registry.module("embed", embed);
    registry.module("head", head);
    registry.module("table", table);
    registry.parameter("gain", gain);
    registry.tie(head->weight, embed->weight);
    registry.tie(table->weight, embed->weight);
    registry.tie("out", out, embed->weight);
  }
  Table embed;
  NNTIDY_TIED(embed->weight) torch::nn::Linear head { 3, 5 };
  NNTIDY_TIED(embed->weight) Table table;
  NNTIDY_TIED(embed->weight) torch::Tensor out;
  NNTIDY_PARAMETER torch::Tensor gain = torch::ones(3);

  Marked() { register_members(); }
};

/// A generated class that holds any module.
struct Holder : nntidy::Cloneable<Holder> {
  NNTIDY_MODULE(Holder) { registry.module("held", held); }
  std::shared_ptr<torch::nn::Module> held;

  explicit Holder(std::shared_ptr<torch::nn::Module> given)
      : held(std::move(given)) {
    register_members();
  }
};

} // namespace tied
