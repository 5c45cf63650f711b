// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace stale_optimizer {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
struct Net : nn::Module {
  nn::Linear head = register_module("head", nn::Linear(2, 2)), lazy{nullptr};
  // CHECK: :[[@LINE+2]]:25: warning: this adds parameters after the optimizer took the model's; they will not be trained [torch-loop-stale-optimizer]
  // CHECK: :[[@LINE+6]]:31: note: the optimizer takes its parameters here
  void widen() { head = replace_module("head", nn::Linear(2, 4)); }
  Tensor forward(Tensor x) { return head(x); }
};
inline void replaced(Tensor x) {
  Net model;
  optim::Adam optimizer(model.parameters());
  model.widen();
  update(optimizer, model.forward(x).sum());
}
struct Lazy : nn::Module {
  nn::Linear head{nullptr};
  Tensor forward(Tensor x) {
    if (!head)
      // CHECK: :[[@LINE+2]]:14: warning: this adds parameters after the optimizer took the model's; they will not be trained [torch-loop-stale-optimizer]
      // CHECK: :[[@LINE+7]]:31: note: the optimizer takes its parameters here
      head = register_module("head", nn::Linear(x.size(1), 2));
    return head(x);
  }
};
inline void built_on_first_use(Tensor x) {
  Lazy model;
  optim::Adam optimizer(model.parameters());
  update(optimizer, model.forward(x).sum());
}

// The rest must stay silent.

inline void grows(nn::Sequential model, Tensor x) {
  for (int stage = 0; stage < 3; ++stage) {
    model->push_back(nn::Linear(2, 2));
    optim::Adam optimizer(model->parameters());
    model->push_back(nn::ReLU());
    for (int i = 0; i < 9; ++i) {
      update(optimizer, model->forward(x).sum());
      if (i == x.size(0)) {
        model->push_back(nn::Linear(2, 1));
        break;
      }
    }
  }
}
inline void adds_group(nn::Sequential model, Tensor x) {
  optim::Adam optimizer(model->parameters());
  nn::Linear head(2, 2);
  model->push_back(head);
  optimizer.add_param_group(head->parameters());
  update(optimizer, model->forward(x).sum());
}
inline void own_optimizer(nn::Sequential model, Tensor x) {
  optim::Adam optimizer(model->parameters());
  nn::Linear head(2, 2);
  model->push_back(head);
  optim::Adam second(head->parameters());
  update(optimizer, model->forward(x).sum());
  update(second, model->forward(x).sum());
}

} // namespace stale_optimizer
