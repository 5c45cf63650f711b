// Correct modules and loops that come close to a fault.
// RUN: exits 0 nntidy check %s -- | not grep -E ': (warning|error): '

#include <torch/torch.h>

namespace look_alikes {
using namespace torch;

struct KeepsLastOutput : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  Tensor last = torch::zeros({2});
  Tensor forward(const Tensor &x) {
    last = fc(x);
    last = last.relu();
    return last;
  }
  Tensor gap(const Tensor &x) const { return x - last; }
};

struct ClonesItself : nn::Cloneable<ClonesItself> {
  nn::Linear fc{2, 2};
  ClonesItself() { register_module("fc", fc); }
  void reset() override {}
  std::shared_ptr<Module> clone(const std::optional<Device> &) const override {
    return std::make_shared<ClonesItself>();
  }
};

struct TiedOrNot : nn::Cloneable<TiedOrNot> {
  nn::Linear in{nullptr}, out{nullptr};
  bool tied;
  explicit TiedOrNot(bool tied) : tied(tied) { build(); }
  void reset() override { build(); }
  void build() {
    in = register_module("in", nn::Linear(2, 2));
    if (tied)
      out = in;
    else
      out = register_module("out", nn::Linear(2, 2));
  }
};

struct KeepsPrototype : nn::Module {
  nn::TransformerEncoderLayer prototype{4, 2};
  nn::TransformerEncoder stack = register_module(
      "stack",
      nn::TransformerEncoder(nn::TransformerEncoderOptions(prototype, 2)));
};

struct TiesByLeavingOut : nn::Module {
  nn::Embedding words = register_module("words", nn::Embedding(4, 2));
  nn::Linear out{nn::LinearOptions(2, 4).bias(false)};
  TiesByLeavingOut() { out->weight = words->weight; }
};

struct DropsOnPurpose : nn::Module {
  Tensor forward(const Tensor &x) {
    const double rate = is_training() ? 0.1 : 0.0;
    return torch::dropout(x, rate, true);
  }
  Tensor sample(const Tensor &x) {
    eval();
    return torch::dropout(x, 0.1, true);
  }
};

inline void primes_the_schedule(optim::SGD &sgd, optim::LRScheduler &warm_up,
                                const Tensor &w) {
  warm_up.step();
  for (int i = 0; i < 9; ++i) {
    sgd.zero_grad();
    w.sum().backward();
    sgd.step();
    warm_up.step();
  }
}
} // namespace look_alikes
