// Correct modules that come close to a fault.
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
} // namespace look_alikes
