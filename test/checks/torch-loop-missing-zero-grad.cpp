// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace missing_zero_grad {
using torch::optim::Optimizer;

inline void never(Optimizer &optimizer, torch::Tensor loss) {
  // CHECK: :[[@LINE+5]]:15: warning: the gradients of 'optimizer' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
  // CHECK: :[[@LINE+3]]:10: note: backward() adds to the gradients that are already there
  // CHECK: :[[@LINE+1]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
  for (int i = 0; i < 9; ++i) {
    loss.backward();
    optimizer.step();
  }
}

inline void update(Optimizer &optimizer, torch::Tensor loss) {
  loss.backward();
  // CHECK: :[[@LINE+1]]:13: warning: the gradients of 'sgd'
  optimizer.step();
}
inline void twice(Optimizer &sgd, torch::Tensor a, torch::Tensor b) {
  // CHECK: :[[@LINE+4]]:3: note: reached through this call
  // CHECK: note: this earlier step has already used them
  // CHECK: :[[@LINE+1]]:3: note: reached through this call
  update(sgd, a);
  update(sgd, b);
}

// A loader, a loss and a batch cannot reach an optimizer that is made here.
struct Loader {
  std::function<torch::Tensor(torch::Tensor)> transform;
  bool next(std::vector<torch::Tensor> &batch);
};
struct Criterion {
  torch::nn::MSELoss mse;
  torch::Tensor operator()(torch::Tensor output, torch::Tensor target);
};
inline void unseen_helpers(torch::nn::Linear model, Loader &loader,
                           Criterion &criterion) {
  torch::optim::Adam adam(model->parameters());
  std::vector<torch::Tensor> batch;
  while (loader.next(batch)) {
    criterion(model(batch[0]), batch[1]).backward();
    // CHECK: :[[@LINE+1]]:10: warning: the gradients of 'adam'
    adam.step();
  }
}

inline void wrong_module(torch::Tensor x) {
  torch::nn::Linear student(4, 4), teacher(4, 4);
  auto temperature = torch::ones({1}, torch::requires_grad());
  torch::optim::Adam of_student(student->parameters());
  torch::optim::Adam of_tensor({temperature});
  for (int i = 0; i < 9; ++i) {
    teacher->zero_grad();
    (student(x) - teacher(x) * temperature).sum().backward();
    // CHECK: :[[@LINE+1]]:16: warning: the gradients of 'of_student'
    of_student.step();
    // CHECK: :[[@LINE+1]]:15: warning: the gradients of 'of_tensor'
    of_tensor.step();
  }
}

// The rest must stay silent.

void clear(const std::vector<torch::Tensor> &parameters);
inline void cleared_through_list(torch::Tensor w) {
  const std::vector<torch::Tensor> parameters{w};
  torch::optim::Adam adam(parameters);
  for (int i = 0; i < 9; ++i) {
    clear(parameters);
    w.sum().backward();
    adam.step();
  }
}

inline void last_batch_only(Optimizer &optimizer, torch::Tensor loss, int n) {
  for (int epoch = 0; epoch < 9; ++epoch) {
    optimizer.zero_grad();
    for (int i = 0; i < n; ++i) {
      loss.backward();
      if (i == n - 1)
        optimizer.step();
    }
  }
}

inline void pass(Optimizer &optimizer, torch::Tensor loss, bool train) {
  if (train) {
    loss.backward();
    optimizer.step();
  }
}
inline void maybe_step(Optimizer *optimizer) {
  if (optimizer)
    optimizer->step();
}
inline void never_steps(Optimizer &optimizer, torch::Tensor loss) {
  for (int i = 0; i < 9; ++i) {
    pass(optimizer, loss, false);
    loss.backward();
    maybe_step(nullptr);
  }
}

inline void one_step_each(Optimizer **first, Optimizer **last,
                          torch::Tensor loss) {
  for (Optimizer **each = first; each != last; ++each) {
    loss.backward();
    (*each)->step();
  }
}

inline void both_phases(Optimizer &optimizer, torch::Tensor loss, bool train) {
  for (int i = 0; i < 9; ++i) {
    if (train)
      optimizer.zero_grad();
    if (train) {
      loss.backward();
      optimizer.step();
    }
  }
}

} // namespace missing_zero_grad
