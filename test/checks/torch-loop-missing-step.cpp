// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace missing_step {
using namespace torch;
namespace F = nn::functional;

inline void one_of_two(nn::Linear a, nn::Linear b, Tensor x) {
  optim::Adam first(a->parameters());
  // CHECK: :[[@LINE+2]]:17: warning: 'second' is cleared in a loop and never stepped; the model will not learn [torch-loop-missing-step]
  // CHECK: :[[@LINE+5]]:19: note: nothing applies these gradients
  auto second = std::make_unique<optim::Adam>(b->parameters());
  for (int i = 0; i < 9; ++i) {
    first.zero_grad();
    second->zero_grad();
    b(a(x)).sum().backward();
    first.step();
  }
}
inline void resumed(nn::Linear model, Tensor x) {
  x.data() -= x.grad();
  // CHECK: :[[@LINE+2]]:15: warning: 'optimizer' is cleared in a loop and never stepped; the model will not learn [torch-loop-missing-step]
  // CHECK: :[[@LINE+5]]:20: note: nothing applies these gradients
  optim::Adam optimizer(model->parameters());
  load(optimizer, "optimizer.pt");
  for (int i = 0; i < 9; ++i) {
    optimizer.zero_grad();
    model(x).sum().backward();
  }
  save(optimizer, "optimizer.pt");
}
inline void cleared_by_module(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+2]]:14: warning: 'optimizer' is cleared in a loop and never stepped; the model will not learn [torch-loop-missing-step]
  // CHECK: :[[@LINE+4]]:20: note: nothing applies these gradients
  optim::SGD optimizer(model->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    model->zero_grad();
    model(x).sum().backward();
  }
}

inline void never_cleared(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+2]]:14: warning: 'optimizer' is never stepped; the model will not learn [torch-loop-missing-step]
  // CHECK: :[[@LINE+3]]:20: note: nothing applies these gradients
  optim::SGD optimizer(model->parameters(), 0.1);
  for (int i = 0; i < 9; ++i)
    model(x).sum().backward();
}
inline void once(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+2]]:14: warning: 'optimizer' is never stepped; the model will not learn [torch-loop-missing-step]
  // CHECK: :[[@LINE+3]]:18: note: nothing applies these gradients
  optim::SGD optimizer(model->parameters(), 0.1);
  optimizer.zero_grad();
  model(x).sum().backward();
}

// The rest must stay silent.

inline void kept_for_later(nn::Linear first, nn::Linear second, Tensor x) {
  optim::SGD trained(first->parameters(), 0.1), idle(second->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    trained.zero_grad();
    second(first(x)).sum().backward();
    trained.step();
  }
}

void finish(optim::Optimizer &);
void later(std::function<void()>);
inline void elsewhere(nn::Linear model, Tensor x, optim::SGD &given) {
  optim::SGD unseen(model->parameters(), 0.1), captured(model->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    unseen.zero_grad();
    captured.zero_grad();
    given.zero_grad();
    model(x).sum().backward();
    finish(unseen);
    later([&] { captured.step(); });
  }
}
inline void by_hand(nn::Linear model, Tensor x) {
  optim::SGD optimizer(model->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    optimizer.zero_grad();
    model(x).sum().backward();
    for (auto &parameter : model->parameters())
      parameter.data() -= parameter.grad();
  }
}

} // namespace missing_step
