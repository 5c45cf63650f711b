// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <optional>
#include <torch/script.h>
#include <torch/torch.h>

namespace missing_no_grad {
using namespace torch;
namespace F = nn::functional;

struct NetImpl : nn::Module {
  nn::Sequential body = register_module("body", nn::Sequential(nn::Linear(2, 2), nn::Dropout()));
  Tensor forward(Tensor x) { return body->forward(x); }
};
TORCH_MODULE(Net);
using Batches = std::vector<data::Example<>>;
float accuracy(Tensor, Tensor);
inline float two_models(Net encoder, Net decoder, const Batches &batches) {
  encoder->eval();
  decoder->eval();
  float sum = 0;
  for (const auto &batch : batches) {
    // CHECK: :[[@LINE+3]]:17: warning: the model is evaluated with gradients on; each pass will record a graph that nothing uses, which costs time and memory [torch-mode-missing-no-grad]
    // CHECK: :[[@LINE-5]]:12: note: it is put in evaluation mode here
    // CHECK: :[[@LINE+1]]:5: note: unsafe fix: add a NoGradGuard
    auto code = encoder(batch.data);
    sum += accuracy(decoder(code), batch.target);
  }
  return sum;
}
inline float scripted(jit::Module model, Tensor x) {
  model.eval();
  // CHECK: :[[@LINE+2]]:16: warning: the model is evaluated with gradients on; each pass will record a graph that nothing uses, which costs time and memory [torch-mode-missing-no-grad]
  // CHECK: :[[@LINE-2]]:9: note: it is put in evaluation mode here
  return model.forward({x}).toTensor().sum().item<float>();
}
inline void partly_frozen(Net model, Tensor x) {
  for (auto &parameter : model->named_parameters())
    if (parameter.key().find("body") == 0)
      parameter.value().requires_grad_(false);
  model->eval();
  // CHECK: :[[@LINE+3]]:16: warning: the model is evaluated with gradients on; each pass will record a graph that nothing uses, which costs time and memory [torch-mode-missing-no-grad]
  // CHECK: :[[@LINE-2]]:10: note: it is put in evaluation mode here
  // CHECK: :[[@LINE+1]]:3: note: unsafe fix: add a NoGradGuard
  std::cout << model(x);
}
inline void guard_ends_early(Net model, Tensor x) {
  model->eval();
  {
    NoGradGuard no_grad;
    std::cout << model(x);
  }
  // CHECK: :[[@LINE+3]]:16: warning: the model is evaluated with gradients on; each pass will record a graph that nothing uses, which costs time and memory [torch-mode-missing-no-grad]
  // CHECK: :[[@LINE-6]]:10: note: it is put in evaluation mode here
  // CHECK: :[[@LINE+1]]:3: note: unsafe fix: add a NoGradGuard
  std::cout << model(x);
}

// The rest must stay silent.

inline void guarded_by_caller(Net model, Tensor x) {
  model->eval();
  std::cout << model(x);
}
inline void caller(Net model, Tensor x) {
  std::optional<NoGradGuard> no_grad(std::in_place);
  guarded_by_caller(model, x);
}
void attribute(Tensor);
inline Tensor wants_graph(Net model, Tensor x, std::vector<Tensor> &out) {
  model->eval();
  std::cout << model(x).sum().detach();
  auto y = model(x);
  std::cout << y.detach();
  std::cout << autograd::grad({model(x).sum()}, {x})[0];
  attribute(model(x));
  out.push_back(model(x));
  return model(x).softmax(1);
}
inline void frozen(Net model, Tensor x) {
  model->eval();
  for (auto &parameter : model->parameters())
    parameter.requires_grad_(false);
  std::cout << model(x);
}
inline Tensor score(Net model, Tensor x) { return model(x).sum(); }
inline void search(Net model, Tensor x) {
  model->eval();
  score(model, x).backward();
  std::cout << score(model, x);
}
inline void switched_off(Net model, Tensor x) {
  {
    GradMode::set_enabled(false);
  }
  model->eval();
  std::cout << model(x);
}
struct Forces : nn::Module {
  Tensor forward(Tensor x) { return autograd::grad({x.square().sum()}, {x})[0]; }
};
inline void differentiates_inside(Forces &model, Tensor x) {
  model.eval();
  std::cout << model.forward(x);
}

// A rollout needs no eval() to show that its graphs are of no use.

inline Tensor rollout(Tensor states) {
  nn::Linear policy(4, 2);
  std::vector<Tensor> old;
  for (int t = 0; t < 9; ++t)
    // CHECK: :[[@LINE+3]]:19: warning: the model runs with gradients on, and its result is only read detached; 'old' will keep a graph for each step [torch-mode-missing-no-grad]
    // CHECK: :[[@LINE+2]]:9: note: it is stored with its graph here
    // CHECK: :[[@LINE+2]]:21: note: it is detached here
    old.push_back(policy(states[t]).log_softmax(0));
  return stack(old).detach();
}
inline void reinforce(Tensor states) {
  nn::Linear policy(4, 2);
  std::vector<Tensor> chosen;
  for (int t = 0; t < 9; ++t)
    chosen.push_back(policy(states[t]).log_softmax(0));
  (stack(chosen) - stack(chosen).detach().mean()).sum().backward();
}
} // namespace missing_no_grad
