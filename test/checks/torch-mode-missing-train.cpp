// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace missing_train {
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
inline void validate(Net model, Tensor x) {
  model->train(false);
  NoGradGuard no_grad;
  std::cout << model(x);
}
inline void now_and_then(Net model, optim::SGD &optimizer, Tensor x) {
  model->train();
  for (int epoch = 0; epoch < 9; ++epoch) {
    // CHECK: :[[@LINE+4]]:23: warning: the model is trained in evaluation mode; dropout will be off, and batch norm will not update its statistics [torch-mode-missing-train]
    // CHECK: :[[@LINE-8]]:10: note: it is put in evaluation mode here
    // CHECK: :[[@LINE-3]]:3: note: the next pass of this loop starts with no train() since
    // CHECK: :[[@LINE+1]]:5: note: unsafe fix: call train() first
    update(optimizer, model(x).sum());
    if (epoch % 3 == 0)
      validate(model, x);
  }
}

inline void run(Net model, optim::SGD &optimizer, Tensor x, bool training) {
  if (!training)
    model->eval();
  AutoGradMode gradients(training);
  // CHECK: :[[@LINE+3]]:17: warning: the model is trained in evaluation mode; dropout will be off, and batch norm will not update its statistics [torch-mode-missing-train]
  // CHECK: :[[@LINE+8]]:3: note: reached through this call
  // CHECK: :[[@LINE-4]]:12: note: it is put in evaluation mode here
  Tensor loss = model(x).sum();
  if (training)
    update(optimizer, loss);
}
inline void constant_flag(Net model, optim::SGD &optimizer, Tensor x) {
  run(model, optimizer, x, false);
  run(model, optimizer, x, true);
}

// The rest must stay silent.

inline void one_loop_for_both(Net model, optim::SGD &optimizer, Tensor x) {
  for (const bool training : {true, false}) {
    if (training)
      model->train();
    else
      model->eval();
    auto loss = model(x).sum();
    if (training)
      update(optimizer, loss);
  }
}
inline void restored(Net model, optim::SGD &optimizer, Tensor x) {
  for (int epoch = 0; epoch < 9; ++epoch) {
    update(optimizer, model(x).sum());
    const bool was_training = model->is_training();
    model->eval();
    if (was_training)
      model->train();
  }
}
struct Evaluating {
  nn::Module &model;
  explicit Evaluating(nn::Module &model) : model(model) { model.eval(); }
  ~Evaluating() { model.train(); }
};
inline void restored_by_scope(Net model, optim::SGD &optimizer, Tensor x) {
  for (int epoch = 0; epoch < 9; ++epoch) {
    update(optimizer, model(x).sum());
    const Evaluating scope(*model);
  }
}
inline void teacher_and_part(Net student, Net teacher, Tensor x) {
  optim::SGD optimizer(student->parameters(), 0.1);
  teacher->eval();
  student->body->eval();
  update(optimizer, mse_loss(student(x), teacher(x)));
}
inline void latent_search(Net generator) {
  generator->eval();
  auto latent = torch::randn(2, requires_grad());
  optim::Adam optimizer({latent});
  for (int i = 0; i < 9; ++i)
    update(optimizer, generator(latent).sum());
}

} // namespace missing_train
