// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace wrong_dtype {
using namespace torch;
namespace F = nn::functional;

inline Tensor classes(Tensor scores) {
  auto labels = torch::zeros({4}, kInt);
  // CHECK: :[[@LINE+2]]:10: warning: 'cross_entropy' needs int64 for 'target', and is given int32; this will throw [torch-tensor-wrong-dtype]
  // CHECK: :[[@LINE-2]]:17: note: the tensor gets the dtype int32 here
  return F::cross_entropy(scores, labels);
}
// CHECK: :[[@LINE+2]]:41: warning: 'binary_cross_entropy' needs a floating dtype for 'target', and is given int64; this will throw [torch-tensor-wrong-dtype]
// CHECK: :[[@LINE+1]]:68: note: the tensor gets the dtype int64 here
inline Tensor binary(Tensor p) { return F::binary_cross_entropy(p, torch::ones({4}, kLong)); }
// CHECK: :[[@LINE+2]]:51: warning: 'index_select' needs int64 for 'index', and is given float32; this will throw [torch-tensor-wrong-dtype]
// CHECK: :[[@LINE+1]]:67: note: the tensor gets the dtype float32 here
inline Tensor floating_index(Tensor x) { return x.index_select(0, torch::zeros({2})); }
inline Tensor to_a_layer(double *values) {
  nn::Linear model(3, 1);
  auto x = torch::from_blob(values, {1, 3}, kDouble);
  // CHECK: :[[@LINE+3]]:10: warning: 'Linear' has float32 weights, and is given float64; this will throw [torch-tensor-wrong-dtype]
  // CHECK: :[[@LINE-2]]:12: note: the tensor gets the dtype float64 here
  // CHECK: :[[@LINE-4]]:14: note: the layer gets the dtype float32 here
  return model(x);
}
// CHECK: :[[@LINE+3]]:54: warning: 'mm' is given float32 and float64; this will throw [torch-tensor-wrong-dtype]
// CHECK: :[[@LINE+2]]:34: note: the tensor gets the dtype float32 here
// CHECK: :[[@LINE+1]]:57: note: the tensor gets the dtype float64 here
inline Tensor product() { return torch::ones({2, 2}).mm(torch::ones({2, 2}, kDouble)); }
inline int pointer() {
  auto best = torch::rand({2, 3}).argmax(1);
  // CHECK: :[[@LINE+2]]:16: warning: 'data_ptr' needs int32, and is given int64; this will throw [torch-tensor-wrong-dtype]
  // CHECK: :[[@LINE-2]]:35: note: the tensor gets the dtype int64 here
  return *best.data_ptr<int>();
}
struct Positions : nn::Module {
  Tensor order = register_buffer("order", torch::arange(4));
  // CHECK: :[[@LINE+3]]:39: warning: 'index_select' needs int64 for 'index', and is given float64; this will throw [torch-tensor-wrong-dtype]
  // CHECK: :[[@LINE+6]]:9: note: the tensor gets the dtype float64 here
  // CHECK: :[[@LINE+6]]:16: note: reached through this call
  Tensor forward(Tensor x) { return x.index_select(0, order); }
};
inline Tensor converted(Tensor x) {
  Positions model;
  model.to(kDouble);
  return model.forward(x);
}

// The rest must stay silent.

inline Tensor promoted() { return torch::ones({2}, kLong) * torch::ones({2}, kDouble) + 0.5; }
inline Tensor soft() { return F::cross_entropy(torch::rand({4, 3}), torch::rand({4, 3})); }
inline int read() { return torch::rand({1}).item<int>(); }
inline double dispatched() {
  auto x = torch::ones({2});
  return AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "first", [&] { return double(*x.data_ptr<scalar_t>()); });
}
inline Tensor follows() {
  nn::Linear model(3, 1);
  model->to(kDouble);
  return model(torch::ones({3}, kDouble));
}

struct Settings {
  int64_t depth = 1, width = 1;
  bool shared = false;
  void save(torch::serialize::OutputArchive &archive) const {
    archive.write("depth", torch::full({1}, depth));
    archive.write("width", torch::full({1}, width));
    archive.write("shared", torch::full({1}, shared));
  }
  void load(torch::serialize::InputArchive &archive) {
    torch::Tensor entry;
    archive.read("depth", entry);
    archive.read("width", entry);
    // CHECK: :[[@LINE+3]]:13: warning: 'entry' keeps the dtype of an earlier entry, and this one has another; reading will throw or give other values [torch-tensor-wrong-dtype]
    // CHECK: :[[@LINE-3]]:13: note: it gets its dtype here
    // CHECK: :[[@LINE-8]]:13: note: the entry is written here
    archive.read("shared", entry);
  }
  void loadAfresh(torch::serialize::InputArchive &archive) {
    torch::Tensor entry;
    archive.read("depth", entry);
    entry = torch::Tensor();
    archive.read("shared", entry);
  }
};
} // namespace wrong_dtype
