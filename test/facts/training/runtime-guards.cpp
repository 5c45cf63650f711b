// The runtime's guards that leave gradients alone.
// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/nntidy.h>

namespace runtime_guards {
using namespace torch;

void unnamed(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+2]]:3: warning: this guard has no name, so it ends at once; operations will pick their dtypes as if it were not there [torch-mode-dead-guard]
  // CHECK: :[[@LINE+1]]:19: note: unsafe fix: make it a variable
  nntidy::Autocast(kCUDA, kBFloat16);
  std::cout << model(x);
}

// A named one would cover the backward too.
void unnamed_before_training(nn::Linear model, Tensor x) {
  // CHECK: :[[@LINE+1]]:3: warning: this guard has no name, so it ends at once; operations will
  nntidy::Autocast{kCUDA, kBFloat16};
  model(x).sum().backward();
}

Tensor alone(nn::Linear model, Tensor x, bool use_amp) {
  if (use_amp) {
    // CHECK: :[[@LINE+1]]:22: warning: this guard's block ends before any work on tensors; operations will
    nntidy::Autocast autocast(kCUDA, kBFloat16);
  }
  return model(x);
}

void unapplied(nn::Linear model, nntidy::WeightAverage &average) {
  // CHECK: :[[@LINE+1]]:3: warning: this guard has no name, so it ends at once; the model will keep its own weights as if it were not there [torch-mode-dead-guard]
  average.apply();
  torch::save(model, "average.pt");
}

void records_a_graph(nn::Linear model, Tensor x) {
  model->eval();
  nntidy::Autocast autocast(kCUDA, kBFloat16);
  // CHECK: :[[@LINE+3]]:{{[0-9]+}}: warning: the model is evaluated with gradients on; {{.*}} [torch-mode-missing-no-grad]
  // CHECK: :[[@LINE-3]]:10: note: it is put in evaluation mode here
  // CHECK: note: unsafe fix: add a NoGradGuard
  std::cout << model(x).argmax(1);
}

// The rest must stay silent.

void keeps_gradients_on(nn::Linear model, Tensor x) {
  Tensor loss;
  {
    nntidy::Autocast autocast(kCUDA, kBFloat16);
    loss = model(x).sum();
  }
  loss.backward();
}

void keeps_gradients_off(nn::Linear model, nntidy::WeightAverage &average,
                         Tensor x) {
  nntidy::EvalGuard guard(model);
  const auto averaged = average.apply();
  nntidy::Autocast autocast(kCUDA, kBFloat16);
  std::cout << model(x).argmax(1);
}

} // namespace runtime_guards
