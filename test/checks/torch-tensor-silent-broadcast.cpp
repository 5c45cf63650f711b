// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace silent_broadcast {
using namespace torch;

inline Tensor in_a_loss(int64_t rows) {
  nn::Linear model(4, 1);
  auto y = torch::randn({rows});
  // CHECK: :[[@LINE+4]]:10: warning: the shapes (rows, 1) and (rows) are broadcast to a square; each element will be paired with all the others, and not with its own [torch-tensor-silent-broadcast]
  // CHECK: :[[@LINE-3]]:14: note: the shape (rows, 1) comes from here
  // CHECK: :[[@LINE-3]]:12: note: the shape (rows) comes from here
  // CHECK: :[[@LINE+1]]:49: note: unsafe fix: drop the axis of 1
  return mse_loss(model(torch::randn({rows, 4})), y);
}
inline Tensor by_hand() {
  auto guessed = torch::rand({8, 1});
  auto truth = torch::rand({8});
  // CHECK: :[[@LINE+5]]:32: warning: the shapes (8, 1) and (8) are broadcast to a square; each element will be paired with all the others, and not with its own [torch-tensor-silent-broadcast]
  // CHECK: :[[@LINE-3]]:18: note: the shape (8, 1) comes from here
  // CHECK: :[[@LINE-3]]:16: note: the shape (8) comes from here
  // CHECK: :[[@LINE+3]]:16: note: the square becomes one number here
  // CHECK: :[[@LINE+1]]:31: note: unsafe fix: drop the axis of 1
  auto right = guessed.round() == truth;
  return right.sum();
}
inline Tensor twice() {
  auto ratio = torch::rand({8, 1}), gain = torch::rand({8});
  // CHECK: :[[@LINE+5]]:22: warning: the shapes (8, 1) and (8) are broadcast to a square; each element will be paired with all the others, and not with its own [torch-tensor-silent-broadcast]
  // CHECK: :[[@LINE-2]]:16: note: the shape (8, 1) comes from here
  // CHECK: :[[@LINE-3]]:44: note: the shape (8) comes from here
  // CHECK: :[[@LINE+9]]:37: note: the square becomes one number here
  // CHECK: :[[@LINE+1]]:21: note: unsafe fix: drop the axis of 1
  auto plain = ratio * gain;
  // CHECK: :[[@LINE+5]]:40: warning: the shapes (8, 1) and (8) are broadcast to a square; each element will be paired with all the others, and not with its own [torch-tensor-silent-broadcast]
  // CHECK: :[[@LINE-8]]:16: note: the shape (8, 1) comes from here
  // CHECK: :[[@LINE-9]]:44: note: the shape (8) comes from here
  // CHECK: :[[@LINE+3]]:37: note: the square becomes one number here
  // CHECK: :[[@LINE+1]]:39: note: unsafe fix: drop the axis of 1
  auto clipped = ratio.clamp(0.8, 1.2) * gain;
  return torch::min(plain, clipped).mean();
}

// The rest must stay silent.

inline Tensor pairwise() {
  auto x = torch::rand({8}), y = torch::rand({8});
  return (x.unsqueeze(1) - y).abs().mean();
}
inline Tensor as_a_matrix() {
  auto gaps = torch::rand({8, 1}) - torch::rand({8});
  return gaps.sum(1).mean();
}
inline Tensor one_row() { return mse_loss(torch::rand({1, 1}), torch::rand({1})); }
inline Tensor squeezed() { return mse_loss(torch::rand({8, 1}).squeeze(1), torch::rand({8})); }
inline Tensor not_broadcast() { return binary_cross_entropy(torch::rand({8, 1}), torch::rand({8})); }
inline Tensor unknown(Tensor y) { return mse_loss(torch::rand({8, 1}), y); }

class Agent {
public:
  torch::Tensor loss() {
    for (int t = 0; t < 3; ++t)
      rewards.push_back(torch::ones({1}));
    std::vector<torch::Tensor> returns;
    for (auto each = rewards.rbegin(); each != rewards.rend(); ++each)
      returns.insert(returns.begin(), *each * 0.9);
    // CHECK: :[[@LINE+4]]:12: warning: the shapes (count, 1) and (3) are broadcast to a square; each element will be paired with all the others, and not with its own [torch-tensor-silent-broadcast]
    // CHECK: :[[@LINE+3]]:67: note: the shape (count, 1) comes from here
    // CHECK: :[[@LINE+2]]:56: note: the shape (3) comes from here
    // CHECK: :[[@LINE+1]]:88: note: unsafe fix: drop the axis of 1
    return torch::mse_loss(critic(torch::rand({3, 4})).squeeze(), torch::stack(returns));
  }

private:
  torch::nn::Linear critic{4, 1};
  std::vector<torch::Tensor> rewards;
};
inline torch::Tensor ofAnyAgent(Agent &agent) { return agent.loss(); }
} // namespace silent_broadcast
