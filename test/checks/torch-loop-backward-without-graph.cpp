// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace backward_without_graph {
using namespace torch;
namespace F = nn::functional;

inline void detached(nn::Linear model, Tensor x, Tensor y) {
  // CHECK: :[[@LINE+2]]:40: warning: backward() is called on a value that has no graph; it will throw [torch-loop-backward-without-graph]
  // CHECK: :[[@LINE+1]]:26: note: the value is detached, or computed under a guard, here
  (2 * mse_loss(model(x).detach(), y)).backward();
}
inline Tensor score(nn::Linear model, Tensor x) {
  InferenceMode inference;
  return model(x).sum();
}
inline void from_helper(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+2]]:19: warning: backward() is called on a value that has no graph; it will throw [torch-loop-backward-without-graph]
  // CHECK: :[[@LINE-4]]:10: note: the value is detached, or computed under a guard, here
  score(model, x).backward();
}

// The rest must stay silent.

inline void has_a_graph(nn::Linear a, nn::Linear b, Tensor x, Tensor w, bool learn) {
  b(a(x).detach()).sum().backward();
  (a(x).detach() * w).sum().backward();
  auto leaf = a(x).detach().requires_grad_();
  leaf.square().sum().backward();
  auto loss = a(x).sum();
  {
    AutoGradMode mode(learn);
    a(x).sum().backward();
  }
  NoGradGuard no_grad;
  loss.backward();
  AutoGradMode again(true);
  a(x).sum().backward();
}

template <class Renderer>
void unresolved(Renderer &renderer, Tensor target) {
  auto result = renderer.render();
  Tensor loss;
  loss = nn::functional::huber_loss(result.image, target.detach());
  loss.backward();
}

inline void onIndices(Tensor x, Tensor y) {
  nn::Linear model(4, 3);
  // CHECK: :[[@LINE+2]]:46: warning: backward() is called on a value that has no graph; it will throw [torch-loop-backward-without-graph]
  // CHECK: :[[@LINE+1]]:21: note: the graph ends here, since indices and comparisons have no gradient
  mse_loss(model(x).argmax(1).to(kFloat), y).backward();
  // CHECK: :[[@LINE+2]]:56: warning: backward() is called on a value that has no graph; it will throw [torch-loop-backward-without-graph]
  // CHECK: :[[@LINE+1]]:33: note: the graph ends here, since indices and comparisons have no gradient
  mse_loss(std::get<1>(model(x).max(1)).to(kFloat), y).backward();
  mse_loss(std::get<0>(model(x).max(1)), y).backward();
  Tensor scores = model(x);
  scores.gather(1, scores.argmax(1, true)).sum().backward();
}

inline void inClosure(nn::Linear model, Tensor x) {
  optim::LBFGS optimizer(model->parameters());
  NoGradGuard no_grad;
  optimizer.step([&] {
    optimizer.zero_grad();
    Tensor loss = model(x).sum();
    loss.backward();
    return loss;
  });
  // CHECK: :[[@LINE+2]]:18: warning: backward() is called on a value that has no graph; it will throw [torch-loop-backward-without-graph]
  // CHECK: :[[@LINE+1]]:3: note: the value is detached, or computed under a guard, here
  model(x).sum().backward();
}
} // namespace backward_without_graph
