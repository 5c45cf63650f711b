// Code that a constant switches off is still checked: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <iostream>
#include <torch/torch.h>

namespace switches {
using namespace torch;

namespace by_the_only_caller {
void decay(optim::SGD &optimizer, int epoch) {
  if (epoch > 10)
    for (auto group : optimizer.param_groups())
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-optim-lost-option]
      group.options().set_lr(0.1);
}
Tensor sample(bool borrowed) {
  std::vector<float> data(2);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-tensor-dangling-blob]
  auto x = torch::from_blob(data.data(), {2});
  if (!borrowed)
    return x.clone();
  return x;
}
void f(optim::SGD &optimizer) {
  decay(optimizer, 0);
  std::cout << sample(false);
}
} // namespace by_the_only_caller

namespace under_the_callers_guard {
void score(nn::Linear model, Tensor x, bool verbose) {
  model->eval();
  if (verbose)
    std::cout << model(x);
}
void f(nn::Linear model, Tensor x) {
  NoGradGuard no_grad;
  score(model, x, false);
}
} // namespace under_the_callers_guard

namespace helper_under_the_callers_guard {
void show(nn::Linear model, Tensor x) {
  model->eval();
  std::cout << model(x);
}
void show_all(nn::Linear model, Tensor x) {
  model->eval();
  std::cout << model(x) << x;
}
void report(nn::Linear model, Tensor x, bool verbose) {
  if (verbose)
    show(model, x);
}
void report_all(nn::Linear model, Tensor x, bool quiet) {
  if (quiet)
    return;
  show_all(model, x);
}
void f(nn::Linear model, Tensor x) {
  NoGradGuard no_grad;
  report_all(model, x, true);
  report(model, x, false);
}
} // namespace helper_under_the_callers_guard

namespace frozen_by_the_caller {
void score(nn::Linear model, Tensor x, bool verbose = false) {
  model->eval();
  std::cout << model(x);
  if (verbose)
    std::cout << x;
}
void f(nn::Linear model, Tensor x) {
  for (auto &weight : model->parameters())
    weight.requires_grad_(false);
  score(model, x);
}
} // namespace frozen_by_the_caller

namespace right_for_either_value {
constexpr bool training = false, testing = !training;
void f(Tensor x) {
  nn::Sequential model(nn::Linear(2, 2), nn::Dropout());
  optim::SGD optimizer(model->parameters(), 0.1);
  model->train(training);
  AutoGradMode gradients(!testing);
  if (training) {
    optimizer.zero_grad();
    model->forward(x).sum().backward();
    optimizer.step();
  }
}
} // namespace right_for_either_value

namespace by_hand {
constexpr bool retrain = false;
void f(nn::Linear model, Tensor x) {
  optim::SGD optimizer(model->parameters(), 0.1);
  if (retrain)
    for (int i = 0; i < 9; ++i) {
      model(x).sum().backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      optimizer.step();
    }
}
void g(nn::Linear model, Tensor x) {
  std::string task = "train";
  model->eval();
  if (task == "test")
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
    std::cout << model(x);
}
} // namespace by_hand

namespace one_function_for_both {
float epoch(nn::Linear model, optim::SGD &optimizer, Tensor x, bool training) {
  model->train(training);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
  auto loss = model(x).sum();
  if (training) {
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
  }
  return loss.item<float>();
}
void f(nn::Linear model, optim::SGD &optimizer, Tensor x) {
  epoch(model, optimizer, x, true);
  std::cout << epoch(model, optimizer, x, false);
}
} // namespace one_function_for_both

// A guard at that forward would break the call that trains.
// RUN: cp %s %t.cpp
// RUN: exits 1 nntidy check %t.cpp --fix --unsafe-fixes --
// RUN: sed -n '/^namespace one_function/,/^} ../p' %t.cpp | not grep NoGradGuard

} // namespace switches
