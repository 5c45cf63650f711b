// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace sequential_types {
using torch::Tensor;
namespace nn = torch::nn;

struct GateImpl : nn::Module {
  Tensor forward(Tensor x, double gain = 1) { return x * gain; }
};
TORCH_MODULE(Gate);
inline Tensor between(Tensor x) {
  // CHECK: :[[@LINE+2]]:24: warning: 'GRUImpl' returns a 'tuple', and the next layer takes a tensor; this will throw [torch-module-sequential-types]
  // CHECK: :[[@LINE+2]]:17: note: the Sequential runs here
  nn::Sequential model(nn::GRU(4, 8), nn::Linear(8, 3));
  return model->forward(x);
}
inline Tensor last(Tensor x) {
  nn::Sequential model(nn::Linear(4, 4), nn::LSTM(4, 8));
  // CHECK: :[[@LINE+2]]:17: warning: 'LSTMImpl' returns a 'tuple', and forward() is asked for a tensor; this will throw [torch-module-sequential-types]
  // CHECK: :[[@LINE-2]]:42: note: it is the last layer
  return model->forward(x);
}
inline Tensor defaulted(Tensor x) {
  nn::Sequential model;
  model->push_back(nn::ReLU());
  // CHECK: :[[@LINE+2]]:20: warning: a Sequential does not see the default arguments of 'GateImpl' without FORWARD_HAS_DEFAULT_ARGS; this will throw [torch-module-sequential-types]
  // CHECK: :[[@LINE+2]]:17: note: the Sequential runs here
  model->push_back(Gate());
  return model->forward(x);
}

// The rest must stay silent.

struct DeclaredImpl : nn::Module {
  Tensor forward(Tensor x, double gain = 1) { return x * gain; }
  FORWARD_HAS_DEFAULT_ARGS({1, nn::AnyValue(1.0)})
};
TORCH_MODULE(Declared);
inline Tensor fine(Tensor x) {
  nn::Sequential first(Gate(), Declared(), nn::GRU(4, 8));
  return std::get<0>(first->forward<std::tuple<Tensor, Tensor>>(x, 2.0));
}
} // namespace sequential_types
