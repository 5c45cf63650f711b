// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace missing_eval {
using namespace torch;
namespace F = nn::functional;

inline void update(optim::Optimizer &optimizer, Tensor loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}
struct NetImpl : nn::Module {
  nn::Sequential body = register_module("body", nn::Sequential(nn::Linear(2, 2), nn::Dropout()));
  Tensor forward(Tensor x) { return body->forward(x); }
};
TORCH_MODULE(Net);
using Batches = std::vector<data::Example<>>;
inline void validate(Net model, const Batches &batches, std::vector<float> &history) {
  NoGradGuard no_grad;
  for (const auto &batch : batches)
    // CHECK: :[[@LINE+4]]:32: warning: the model is evaluated in training mode; dropout will stay on, and batch norm will learn from this data [torch-mode-missing-eval]
    // CHECK: :[[@LINE+11]]:5: note: reached through this call
    // CHECK: :[[@LINE+7]]:12: note: it is put in training mode here
    // CHECK: :[[@LINE-4]]:3: note: unsafe fix: call eval() before and train() after
    history.push_back(mse_loss(model(batch.data), batch.target).item<float>());
}
inline void fit(Net model, optim::SGD &optimizer, const Batches &batches) {
  std::vector<float> history;
  for (int epoch = 0; epoch < 9; ++epoch) {
    model->train();
    for (const auto &batch : batches)
      update(optimizer, model(batch.data).sum());
    validate(model, batches, history);
  }
}

inline float between_epochs(const Batches &batches, Tensor x, Tensor labels) {
  Net model;
  optim::SGD optimizer(model->parameters(), 0.1);
  float accuracy = 0;
  for (int epoch = 0; epoch < 9; ++epoch) {
    for (const auto &batch : batches)
      update(optimizer, model(batch.data).sum());
    NoGradGuard no_grad;
    save(model(x), "sample.pt");
    // CHECK: :[[@LINE+2]]:16: warning: the model is evaluated in training mode; dropout will stay on, and batch norm will learn from this data [torch-mode-missing-eval]
    // CHECK: :[[@LINE+1]]:5: note: unsafe fix: call eval() before and train() after
    accuracy = model(x).argmax(1).eq(labels).sum().item<float>();
  }
  return accuracy;
}

inline float run(Net model, optim::SGD &optimizer, Tensor x, bool training) {
  AutoGradMode gradients(training);
  // CHECK: :[[@LINE+2]]:26: warning: the model is evaluated in training mode; dropout will stay on, and batch norm will learn from this data [torch-mode-missing-eval]
  // CHECK: :[[@LINE+10]]:16: note: reached through this call
  Tensor loss = mse_loss(model(x), x);
  if (training)
    update(optimizer, loss);
  return loss.item<float>();
}
inline void constant_flag(Tensor x) {
  Net model;
  optim::SGD optimizer(model->parameters(), 0.1);
  run(model, optimizer, x, true);
  std::cout << run(model, optimizer, x, false);
}

class Classifier {
public:
  Classifier() { load(model, "model.pt"); }
  int64_t classify(Tensor x) {
    NoGradGuard no_grad;
    // CHECK: :[[@LINE+2]]:12: warning: the model is evaluated in training mode; dropout will stay on, and batch norm will learn from this data [torch-mode-missing-eval]
    // CHECK: :[[@LINE+1]]:5: note: unsafe fix: call eval() first
    return model(x).argmax().item<int64_t>();
  }

private:
  Net model;
};

// The rest must stay silent.

struct World {
  Tensor state;
  void act(int64_t action);
};
inline void rollout(World world, Tensor x) {
  Net policy;
  optim::SGD optimizer(policy->parameters(), 0.1);
  for (int round = 0; round < 9; ++round) {
    std::vector<Tensor> values;
    for (int t = 0; t < 9; ++t) {
      NoGradGuard no_grad;
      world.act(policy(world.state).argmax().item<int64_t>());
      values.push_back(policy(world.state));
    }
    update(optimizer, mse_loss(policy(x), stack(values)));
  }
}
inline void on_purpose(Tensor x) {
  Net model;
  NoGradGuard no_grad;
  std::cout << model(torch::zeros({1, 2})).sizes();
  load(model, "model.pt");
  model(x);
  model->train();
  std::cout << model(x);
}
void prepare(Net model);
inline void mode_unknown(Net given, Tensor x, bool flag) {
  Net prepared, flagged;
  prepare(prepared);
  flagged->train(flag);
  NoGradGuard no_grad;
  std::cout << given(x) << prepared(x) << flagged(x);
}

} // namespace missing_eval
