// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace autograd_function {
using torch::Tensor;
namespace nn = torch::nn;

using torch::autograd::AutogradContext;
using torch::autograd::Function;
using torch::autograd::variable_list;

struct Blend : Function<Blend> {
  static Tensor forward(AutogradContext *context, Tensor a, Tensor b, double share) {
    context->save_for_backward({a});
    return a * share + b;
  }
  static variable_list backward(AutogradContext *context, variable_list up) {
    const auto saved = context->get_saved_variables();
    // CHECK: :[[@LINE+4]]:12: warning: backward() returns 2 gradients, and forward() has 3 arguments; this will throw [torch-autograd-function]
    // CHECK: :[[@LINE-7]]:17: note: each argument needs one, if only an undefined tensor
    // CHECK: :[[@LINE+2]]:44: warning: backward() needs 2 saved tensors, and forward() saves 1; this will read past the end [torch-autograd-function]
    // CHECK: :[[@LINE-8]]:14: note: they are saved here
    return {up[0] * saved[0], up[0] * saved[1]};
  }
};
struct Squash : Function<Squash> {
  static Tensor forward(AutogradContext *context, Tensor x) {
    Tensor y = x.tanh();
    // CHECK: :[[@LINE+2]]:32: warning: the output 'y' is kept in saved_data; it and its graph will never be freed [torch-autograd-function]
    // CHECK: :[[@LINE+2]]:5: note: it is returned here; use save_for_backward()
    context->saved_data["y"] = y;
    return y;
  }
  static variable_list backward(AutogradContext *context, variable_list up) {
    return {up[0] * (1 - context->saved_data["y"].toTensor().square())};
  }
};
struct Grid;
struct Lookup : Function<Lookup> {
  static Tensor forward(AutogradContext *, Tensor table) { return table.clone(); }
  static variable_list backward(AutogradContext *, variable_list up);
};
struct Grid {
  static inline Grid *current = nullptr;
  Tensor table, points, scale;
  Tensor read(Tensor at) {
    points = at.contiguous();
    scale = scale.to(at.device());
    return Lookup::apply(table);
  }
};
inline variable_list Lookup::backward(AutogradContext *, variable_list up) {
  // CHECK: :[[@LINE+2]]:34: warning: backward() reads 'points', which each forward overwrites; after two forwards the gradients of the first will be wrong [torch-autograd-function]
  // CHECK: :[[@LINE-7]]:5: note: it is overwritten here; save it in the context
  return {up[0] * Grid::current->points * Grid::current->scale};
}

// The rest must stay silent.

struct Careful : Function<Careful> {
  static inline Tensor window;
  static Tensor forward(AutogradContext *context, Tensor x, bool keeps) {
    if (!window.defined())
      window = torch::ones_like(x);
    Tensor y = x * window;
    context->saved_data["y"] = y;
    y = y.clone();
    if (keeps)
      context->save_for_backward({x, y});
    else
      context->save_for_backward({x});
    return y;
  }
  static variable_list backward(AutogradContext *context, variable_list up) {
    const auto count = [] { return std::vector<int>{1}; };
    return {up[0] * window * context->get_saved_variables()[1] * count()[0], {}, {}};
  }
};
struct Saver {
  AutogradContext *context;
  void keep(Tensor x) const { context->save_for_backward({x}); }
};
struct SavesThroughHelper : Function<SavesThroughHelper> {
  static Tensor forward(AutogradContext *context, Tensor x) {
    const Saver saver{context};
    saver.keep(x);
    return x * x;
  }
  static variable_list backward(AutogradContext *context, variable_list up) {
    return {up[0] * 2 * context->get_saved_variables()[0]};
  }
};
} // namespace autograd_function
