// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace retained_graph {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
inline Tensor kept(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  std::vector<Tensor> history;
  auto average = torch::zeros({});
  for (int i = 0; i < 9; ++i) {
    auto loss = model(x).square().mean();
    // CHECK: :[[@LINE+2]]:23: warning: this loss is kept in 'history' together with its graph; memory will grow with every pass [torch-loop-retained-graph]
    // CHECK: :[[@LINE-3]]:3: note: each pass of this loop adds another graph
    history.push_back(loss);
    update(optimizer, loss);
    // CHECK: :[[@LINE+2]]:15: warning: this loss is kept in 'average' together with its graph; memory will grow with every pass [torch-loop-retained-graph]
    // CHECK: :[[@LINE-7]]:3: note: each pass of this loop adds another graph
    average = 0.9 * average + 0.1 * loss;
  }
  return average;
}

// The rest must stay silent.

inline void released(nn::Linear model, optim::SGD &optimizer, Tensor x, Tensor y) {
  auto total = torch::zeros({});
  double sum = 0;
  Tensor loss;
  for (int i = 0; i < 9; ++i) {
    std::vector<Tensor> terms;
    auto penalty = torch::zeros({});
    for (int t = 0; t < 3; ++t) {
      terms.push_back(mse_loss(model(x[t]), y));
      penalty += l1_loss(model(x[t]), y);
    }
    loss = stack(terms).sum() + penalty;
    loss = loss / 3;
    update(optimizer, loss);
    total += loss.detach();
    auto copy = loss.clone();
    copy.detach_();
    total += copy;
    sum += loss.item<double>();
    NoGradGuard no_grad;
    total += mse_loss(model(x), y);
  }
}
inline Tensor returned(nn::Linear model, Tensor x, Tensor y) {
  auto total = torch::zeros({});
  for (int t = 0; t < 3; ++t)
    total = total + mse_loss(model(x[t]), y);
  return total;
}

inline Tensor history(nn::Linear model, optim::Optimizer &optimizer, Tensor x, Tensor y) {
  Tensor copied = torch::zeros({9}), put = torch::zeros({9}), plain = torch::zeros({9});
  for (int i = 0; i < 9; ++i) {
    Tensor loss = mse_loss(model(x), y);
    update(optimizer, loss);
    // CHECK: :[[@LINE+2]]:21: warning: this loss is kept in 'copied' together with its graph; memory will grow with every pass [torch-loop-retained-graph]
    // CHECK: :[[@LINE-4]]:3: note: each pass of this loop adds another graph
    copied[i].copy_(loss);
    // CHECK: :[[@LINE+2]]:25: warning: this loss is kept in 'put' together with its graph; memory will grow with every pass [torch-loop-retained-graph]
    // CHECK: :[[@LINE-7]]:3: note: each pass of this loop adds another graph
    put.index_put_({i}, loss);
    plain[i] = loss.detach();
  }
  return copied + put + plain;
}
} // namespace retained_graph
