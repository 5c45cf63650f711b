// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace wrong_parameters {
using torch::Tensor;
namespace nn = torch::nn;

inline void adversarial(Tensor real) {
  nn::Linear maker(2, 4), critic(4, 1);
  torch::optim::Adam making(maker->parameters());
  for (int i = 0; i < 9; ++i) {
    Tensor fake = maker(torch::randn({8, 2})).detach();
    making.zero_grad();
    (critic(real) - critic(fake)).mean().backward();
    // CHECK: :[[@LINE+3]]:12: warning: no loss reaches the parameters of 'making'; this step will train nothing [torch-loop-wrong-parameters]
    // CHECK: :[[@LINE-2]]:42: note: the gradients are computed here
    // CHECK: :[[@LINE-3]]:21: note: they reach this model, which is not the optimizer's
    making.step();
  }
}
class Student {
public:
  Student() : optimizer(slow->parameters(), 0.1) {}
  void learn(Tensor x, Tensor y) {
    optimizer.zero_grad();
    torch::mse_loss(fast(x), y).backward();
    // CHECK: :[[@LINE+3]]:15: warning: no loss reaches the parameters of 'optimizer'; this step will train nothing [torch-loop-wrong-parameters]
    // CHECK: :[[@LINE-2]]:33: note: the gradients are computed here
    // CHECK: :[[@LINE-3]]:21: note: they reach this model, which is not the optimizer's
    optimizer.step();
  }

private:
  nn::Linear fast{4, 1}, slow{4, 1};
  torch::optim::SGD optimizer;
};

// The rest must stay silent.

class Encoder {
public:
  Encoder() : optimizer(body->parameters(), 0.1) {}
  Tensor encode(Tensor x) { return body(x); }
  void learn(Tensor code, Tensor y) {
    optimizer.zero_grad();
    torch::mse_loss(head(code), y).backward();
    optimizer.step();
  }

private:
  nn::Linear body{4, 4}, head{4, 1};
  torch::optim::SGD optimizer;
};
Tensor penalty(nn::Linear &of);
inline void fine(Tensor x) {
  nn::Linear first(4, 4), second(4, 4);
  torch::optim::SGD optimizer(first->parameters(), 0.1);
  optimizer.zero_grad();
  second(first(x)).sum().backward();
  optimizer.step();
  optimizer.zero_grad();
  (second(x).sum() + first->weight.norm()).backward();
  optimizer.step();
  optimizer.zero_grad();
  (second(x).sum() + penalty(first)).backward();
  optimizer.step();
  optimizer.zero_grad();
  second(x).sum().backward();
  first->weight.mutable_grad() = second->weight.grad();
  optimizer.step();
}
inline void regrouped(Tensor x) {
  nn::Linear first(4, 4), second(4, 4);
  torch::optim::SGD assigned(first->parameters(), 0.1), grown(first->parameters(), 0.1);
  assigned.param_groups()[0].params() = second->parameters();
  auto &list = grown.param_groups()[0].params();
  list.push_back(second->weight);
  assigned.zero_grad();
  second(x).sum().backward();
  assigned.step();
  grown.step();
}
inline void onlyRetuned(Tensor x) {
  nn::Linear first(4, 4), second(4, 4);
  torch::optim::SGD optimizer(first->parameters(), 0.1);
  optimizer.param_groups()[0].options().set_lr(0.2);
  optimizer.zero_grad();
  second(x).sum().backward();
  // CHECK: :[[@LINE+3]]:13: warning: no loss reaches the parameters of 'optimizer'; this step will train nothing [torch-loop-wrong-parameters]
  // CHECK: :[[@LINE-2]]:19: note: the gradients are computed here
  // CHECK: :[[@LINE-3]]:3: note: they reach this model, which is not the optimizer's
  optimizer.step();
}
} // namespace wrong_parameters
