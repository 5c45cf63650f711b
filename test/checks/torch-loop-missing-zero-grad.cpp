// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace missing_zero_grad {
using torch::optim::Optimizer;

inline void never(Optimizer &optimizer, torch::Tensor loss) {
  for (int i = 0; i < 9; ++i) {
    loss.backward();
    // CHECK: :[[@LINE+4]]:15: warning: the gradients of 'optimizer' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
    // CHECK: :[[@LINE-2]]:10: note: backward() adds to the gradients that are already there
    // CHECK: :[[@LINE-4]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
    // CHECK: :[[@LINE+1]]:22: note: unsafe fix: clear the gradients after the step
    optimizer.step();
  }
}

inline void update(Optimizer &optimizer, torch::Tensor loss) {
  loss.backward();
  // CHECK: :[[@LINE+6]]:13: warning: the gradients of 'sgd' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
  // CHECK: :[[@LINE+9]]:3: note: reached through this call
  // CHECK: :[[@LINE-3]]:8: note: backward() adds to the gradients that are already there
  // CHECK: :[[@LINE+3]]:13: note: this earlier step has already used them
  // CHECK: :[[@LINE+5]]:3: note: reached through this call
  // CHECK: :[[@LINE+1]]:20: note: unsafe fix: clear the gradients after the step
  optimizer.step();
}
inline void twice(Optimizer &sgd, torch::Tensor a, torch::Tensor b) {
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
    // CHECK: :[[@LINE+4]]:10: warning: the gradients of 'adam' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
    // CHECK: :[[@LINE-2]]:42: note: backward() adds to the gradients that are already there
    // CHECK: :[[@LINE-4]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
    // CHECK: :[[@LINE+1]]:17: note: unsafe fix: clear the gradients after the step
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
    // CHECK: :[[@LINE+4]]:16: warning: the gradients of 'of_student' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
    // CHECK: :[[@LINE-2]]:51: note: backward() adds to the gradients that are already there
    // CHECK: :[[@LINE-5]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
    // CHECK: :[[@LINE+1]]:23: note: unsafe fix: clear the gradients after the step
    of_student.step();
    // CHECK: :[[@LINE+4]]:15: warning: the gradients of 'of_tensor' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
    // CHECK: :[[@LINE-7]]:51: note: backward() adds to the gradients that are already there
    // CHECK: :[[@LINE-10]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
    // CHECK: :[[@LINE+1]]:22: note: unsafe fix: clear the gradients after the step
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

inline void forgetsOne(Optimizer &actor, Optimizer &critic, torch::Tensor gain, torch::Tensor error) {
  gain.backward();
  // CHECK: :[[@LINE+3]]:9: warning: the gradients of 'actor' are not cleared between steps; each step will apply the sum of all earlier gradients [torch-loop-missing-zero-grad]
  // CHECK: :[[@LINE-2]]:8: note: backward() adds to the gradients that are already there
  // CHECK: :[[@LINE+2]]:10: note: only another optimizer is cleared, here
  actor.step();
  critic.zero_grad();
  error.backward();
  critic.step();
}
class ClearsElsewhere {
public:
  void begin() { actor->zero_grad(); }
  void update(torch::Tensor gain, torch::Tensor error) {
    gain.backward();
    actor->step();
    critic->zero_grad();
    error.backward();
    critic->step();
  }

private:
  std::unique_ptr<Optimizer> actor, critic;
};
} // namespace missing_zero_grad
