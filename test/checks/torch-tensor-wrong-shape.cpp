// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace wrong_shape {
using namespace torch;
namespace F = nn::functional;

struct Narrow : nn::Module {
  nn::Linear first = register_module("first", nn::Linear(20, 64));
  nn::Linear head = register_module("head", nn::Linear(32, 10));
  // CHECK: :[[@LINE+3]]:37: warning: 'Linear' takes 32 features, and is given 64 in a tensor of shape (..., 64); this will throw [torch-tensor-wrong-shape]
  // CHECK: :[[@LINE-3]]:47: note: the shape (..., 64) comes from here
  // CHECK: :[[@LINE-3]]:45: note: the layer is built here
  Tensor forward(Tensor x) { return head(relu(first(x))); }
};

struct Config {
  int64_t hidden = 8;
  bool both_ways = true;
};
struct Tagger : nn::Module {
  explicit Tagger(const Config &config)
      : lstm(register_module("lstm", nn::LSTM(nn::LSTMOptions(4, config.hidden).bidirectional(true)))),
        head(register_module("head", nn::Linear(config.hidden, 3))) {}
  // CHECK: :[[@LINE+3]]:37: warning: 'Linear' takes hidden features, and is given 2*hidden in a tensor of shape (d1, d2, 2*hidden); this will throw [torch-tensor-wrong-shape]
  // CHECK: :[[@LINE-3]]:38: note: the shape (d1, d2, 2*hidden) comes from here
  // CHECK: :[[@LINE-3]]:38: note: the layer is built here
  Tensor forward(Tensor x) { return head(std::get<0>(lstm(x))); }
  nn::LSTM lstm;
  nn::Linear head;
};

inline nn::Sequential stack(std::vector<int64_t> widths) {
  nn::Sequential layers;
  for (size_t i = 1; i < widths.size(); ++i)
    layers->push_back(nn::Conv2d(widths[0], widths[i], 3));
  return layers;
}
// CHECK: :[[@LINE+3]]:59: warning: 'Conv2d' takes 3 channels, and is given 8 in a tensor of shape (N, 8, H-2, W-2); this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE-4]]:23: note: the shape (N, 8, H-2, W-2) comes from here
// CHECK: :[[@LINE-5]]:23: note: the layer is built here
inline void in_a_loop(Tensor images) { stack({3, 8, 16})->forward(images); }

struct Squares : data::Dataset<Squares> {
  data::Example<> get(size_t) override { return {torch::randn({3, 8, 8}), torch::tensor(int64_t{1})}; }
  std::optional<size_t> size() const override { return 4; }
};
inline void from_a_loader() {
  auto loader = data::make_data_loader(Squares().map(data::transforms::Stack<>()), 2);
  nn::Linear model(64, 2);
  for (auto &batch : *loader)
    // CHECK: :[[@LINE+3]]:5: warning: 'Linear' takes 64 features, and is given 192 in a tensor of shape (N, 192); this will throw [torch-tensor-wrong-shape]
    // CHECK: :[[@LINE+2]]:22: note: the shape (N, 192) comes from here
    // CHECK: :[[@LINE-4]]:14: note: the layer is built here
    model(batch.data.flatten(1));
}

inline Tensor counted() {
  auto x = torch::ones({2, 3, 4});
  int64_t features = 1;
  for (auto size : x.sizes().slice(1))
    features *= size;
  // CHECK: :[[@LINE+2]]:10: warning: 'Linear' takes 24 features, and is given 12 in a tensor of shape (2, 12); this will throw [torch-tensor-wrong-shape]
  // CHECK: :[[@LINE+1]]:30: note: the shape (2, 12) comes from here
  return nn::Linear(24, 1)(x.view({-1, features}));
}
// CHECK: :[[@LINE+1]]:26: warning: 'Linear' is built with a size of -1; this will throw [torch-tensor-wrong-shape]
inline void negative() { nn::Linear(-1, 4)->eval(); }
// CHECK: :[[@LINE+3]]:31: warning: 'matmul' is given the shapes (2, 3) and (4, 5), where 3 does not fit 4; this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+2]]:38: note: the shape (2, 3) comes from here
// CHECK: :[[@LINE+1]]:59: note: the shape (4, 5) comes from here
inline Tensor pair() { return matmul(torch::ones({2, 3}), torch::ones({4, 5})); }
// CHECK: :[[@LINE+2]]:52: warning: 'view' cannot make (4, -1) of 6 elements, in a tensor of shape (2, 3); this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+1]]:32: note: the shape (2, 3) comes from here
inline Tensor count() { return torch::ones({2, 3}).view({4, -1}); }
// CHECK: :[[@LINE+2]]:51: warning: 'sum' is given dimension 2, which a tensor of shape (2, 3) does not have; this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+1]]:31: note: the shape (2, 3) comes from here
inline Tensor axis() { return torch::ones({2, 3}).sum(2); }
// CHECK: :[[@LINE+1]]:35: warning: 'select' is given 2 for an axis of 2, in a tensor of shape (2, 3); this will throw [torch-tensor-wrong-shape]
inline Tensor position() { return torch::ones({2, 3})[2]; }
// CHECK: :[[@LINE+3]]:50: warning: 'add' works in place on a tensor of shape (3), which cannot grow to fit (2, 3); this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+2]]:33: note: the shape (3) comes from here
// CHECK: :[[@LINE+1]]:55: note: the shape (2, 3) comes from here
inline Tensor growth() { return torch::ones({3}).add_(torch::ones({2, 3})); }
// CHECK: :[[@LINE+2]]:33: warning: the window of 'max_pool2d' is larger than a tensor of shape (1, 1, 2, 2); this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+1]]:44: note: the shape (1, 1, 2, 2) comes from here
inline Tensor window() { return max_pool2d(torch::ones({1, 1, 2, 2}), 3); }
// CHECK: :[[@LINE+2]]:58: warning: 'expand' needs a tensor that fits the shape (2, 4), and is given (2, 3); this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+1]]:38: note: the shape (2, 3) comes from here
inline Tensor other_shape() { return torch::ones({2, 3}).expand({2, 4}); }
// CHECK: :[[@LINE+3]]:33: warning: 'cross_entropy' needs a target of shape (4) for an input of shape (4, 3), whose second axis it takes for the classes, and is given (5); this will throw [torch-tensor-wrong-shape]
// CHECK: :[[@LINE+2]]:71: note: the shape (5) comes from here
// CHECK: :[[@LINE+1]]:50: note: the shape (4, 3) comes from here
inline Tensor target() { return F::cross_entropy(torch::ones({4, 3}), torch::zeros({5}, kLong)); }
// CHECK: :[[@LINE+1]]:23: warning: 'MultiheadAttention' cannot share a width of 30 among 4 heads; this will throw [torch-tensor-wrong-shape]
inline void heads() { nn::MultiheadAttention(30, 4)->eval(); }
inline float rank() {
  auto values = torch::ones({2, 3});
  // CHECK: :[[@LINE+2]]:17: warning: 'accessor' needs 1 dimension, and is given a tensor of shape (2, 3); this will throw [torch-tensor-wrong-shape]
  // CHECK: :[[@LINE-2]]:17: note: the shape (2, 3) comes from here
  return values.accessor<float, 1>()[0];
}

// The rest must stay silent.

struct Unrelated : nn::Module {
  Unrelated(int64_t a, int64_t b)
      : first(register_module("first", nn::Linear(4, a))),
        second(register_module("second", nn::Linear(b, 1))) {}
  Tensor forward(Tensor x) { return second(first(x)); }
  nn::Linear first, second;
};
struct Replaced : nn::Module {
  nn::Linear first = register_module("first", nn::Linear(4, 8));
  nn::Linear head = register_module("head", nn::Linear(1, 1));
  void fit_head() { head = replace_module("head", nn::Linear(8, 1)); }
  Tensor forward(Tensor x) { return head(first(x)); }
};
inline bool expects_it() {
  try {
    torch::ones({2, 3}).view({4});
  } catch (const c10::Error &) {
    return true;
  }
  return false;
}
inline Tensor guarded(int64_t width) {
  auto x = torch::ones({2, width});
  if (x.dim() == 3)
    x = x.sum(2);
  return cat({torch::empty({0}), x, torch::ones({1, width})});
}
inline Tensor distance(Tensor x, const std::string &kind) {
  if (kind == "blurred")
    return avg_pool2d(x, 2).mean();
  return x.abs().mean();
}
inline Tensor by_a_setting(const std::string &kind) { return distance(torch::ones({4, 8}), kind); }
struct Transform {
  virtual ~Transform() = default;
  virtual Tensor apply(Tensor x) = 0;
};
struct Flip : Transform {
  Tensor apply(Tensor x) override { return x.transpose(1, 2); }
};
inline Tensor by_a_class(Transform &chosen) { return chosen.apply(torch::ones({8})); }
void reshape(Tensor &x);
inline Tensor unseen() {
  auto x = torch::ones({2, 3});
  reshape(x);
  return x.mm(torch::ones({4, 1}));
}
inline Tensor any_channels() { return nn::InstanceNorm2d(4)(torch::ones({1, 3, 2, 2})); }

struct Reader : torch::nn::Module {
  torch::nn::GRU oneWay{nullptr};
  torch::nn::Linear head{nullptr};
  Reader(int64_t width, bool both) {
    oneWay = register_module("oneWay", torch::nn::GRU(4, width));
    head = register_module("head", torch::nn::Linear((both ? 2 : 1) * width, 3));
  }
  // CHECK: :[[@LINE+4]]:51: warning: 'Linear' takes 2*width features, and is given width in a tensor of shape (d1, d2, width); this will throw [torch-tensor-wrong-shape]
  // CHECK: :[[@LINE-4]]:40: note: the shape (d1, d2, width) comes from here
  // CHECK: :[[@LINE-4]]:36: note: the layer is built here
  // CHECK: :[[@LINE-7]]:30: note: this happens when this flag is true
  torch::Tensor forward(torch::Tensor x) { return head(std::get<0>(oneWay(x))); }
};
struct FittingReader : torch::nn::Module {
  torch::nn::GRU rnn{nullptr};
  torch::nn::Linear head{nullptr};
  FittingReader(int64_t width, bool both) {
    rnn = register_module("rnn", torch::nn::GRU(torch::nn::GRUOptions(4, width).bidirectional(both)));
    head = register_module("head", torch::nn::Linear((both ? 2 : 1) * width, 3));
  }
  torch::Tensor forward(torch::Tensor x) { return head(std::get<0>(rnn(x))); }
};
inline torch::Tensor changedThroughIterators() {
  std::vector<torch::Tensor> one{torch::ones({3})}, all{torch::ones({3})};
  auto last = one.end() - 1;
  *last = torch::ones({4});
  std::fill(all.begin(), all.end(), torch::ones({4}));
  return one[0] + all[0] + torch::ones({4});
}
} // namespace wrong_shape
