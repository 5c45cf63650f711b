// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace functional_dropout {
using namespace torch;
namespace F = nn::functional;

struct Net : nn::Module {
  bool use_dropout = true;
  Tensor forward(Tensor x) {
    // CHECK: :[[@LINE+2]]:9: warning: this dropout cannot see the module's mode; it will go on dropping after eval() [torch-mode-functional-dropout]
    // CHECK: :[[@LINE+1]]:23: note: unsafe fix: pass is_training()
    x = F::dropout2d(x);
    // CHECK: :[[@LINE+1]]:9: warning: this dropout cannot see the module's mode; it will go on dropping after eval() [torch-mode-functional-dropout]
    x = nn::Dropout(0.1)(x);
    const auto options = F::DropoutFuncOptions().training(true);
    // CHECK: :[[@LINE+2]]:9: warning: this dropout cannot see the module's mode; it will go on dropping after eval() [torch-mode-functional-dropout]
    // CHECK: :[[@LINE-2]]:59: note: unsafe fix: pass is_training()
    x = F::dropout(x, options);
    // CHECK: :[[@LINE+2]]:26: warning: this dropout cannot see the module's mode; it will go on dropping after eval() [torch-mode-functional-dropout]
    // CHECK: :[[@LINE+1]]:50: note: unsafe fix: pass is_training()
    return use_dropout ? feature_dropout(x, 0.1, true) : x;
  }
};

// The rest must stay silent.

struct Fine : nn::Module {
  F::DropoutFuncOptions options;
  Tensor noisy(Tensor x) { return F::dropout(x); }
  Tensor forward(Tensor x, bool sample) {
    if (is_training())
      x = noisy(x);
    if (sample)
      x = F::dropout(x);
    x = F::alpha_dropout(F::dropout(x, options));
    x = dropout(x, is_training() ? 0.5 : 0.0, true);
    if (!is_training())
      return dropout(x, 0.5, false);
    return F::dropout(x);
  }
};
inline Tensor outside_a_module(Tensor x) { return F::dropout(x); }

struct Attention : nn::Module {
  double rate = 0.1;
  Tensor forward(Tensor x) {
    // CHECK: :[[@LINE+2]]:9: warning: this dropout cannot see the module's mode; it will go on dropping after eval() [torch-mode-functional-dropout]
    // CHECK: :[[@LINE+1]]:51: note: unsafe fix: pass is_training()
    x = scaled_dot_product_attention(x, x, x, {}, rate);
    x = scaled_dot_product_attention(x, x, x, {}, is_training() ? rate : 0.0);
    x = scaled_dot_product_attention(x, x, x, {}, 0.0, true);
    return scaled_dot_product_attention(x, x, x);
  }
};
} // namespace functional_dropout
