// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace layer_in_forward {
using namespace torch;
namespace F = nn::functional;

struct Block : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  Tensor forward(Tensor x) { return fc(x); }
};
struct Net : nn::Module {
  // CHECK: :[[@LINE+1]]:37: warning: this layer is built anew in each forward(); it will have fresh random weights every time and will never be trained [torch-module-layer-in-forward]
  Tensor project(Tensor x) { return nn::Linear(2, 2)(x); }
  Tensor forward(Tensor x) {
    // CHECK: :[[@LINE+1]]:18: warning: this layer is built anew in each forward(); it will have fresh random weights every time and will never be trained [torch-module-layer-in-forward]
    auto block = std::make_shared<Block>();
    // CHECK: :[[@LINE+1]]:12: warning: this layer is built anew in each forward(); it will have fresh random weights every time and will never be trained [torch-module-layer-in-forward]
    return nn::LayerNorm(nn::LayerNormOptions({2}))(block->forward(project(x)));
  }
};

// The rest must stay silent.

struct Fine : nn::Module {
  nn::Linear head = register_module("head", nn::Linear(2, 2)), lazy{nullptr};
  Tensor forward(Tensor x, Tensor kernel) {
    static nn::Linear probe(2, 2);
    if (!lazy)
      lazy = register_module("lazy", nn::Linear(2, 2));
    nn::Conv2d blur(1, 1, 3);
    blur->weight.set_data(kernel);
    x = nn::LayerNorm(nn::LayerNormOptions({2}).elementwise_affine(false))(x);
    return nn::Sequential(head, nn::ReLU())->forward(blur(probe(lazy(x))));
  }
};

} // namespace layer_in_forward
