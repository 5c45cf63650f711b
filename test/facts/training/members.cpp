// A model in a member of a plain class: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <functional>
#include <iostream>
#include <torch/torch.h>

namespace members {
using namespace torch;

struct NetImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::Dropout drop{nullptr};
  explicit NetImpl(double rate = 0.5) {
    drop = register_module("drop", nn::Dropout(rate));
  }
  Tensor forward(Tensor x) { return drop(fc(x)); }
};
TORCH_MODULE(Net);

#define PREDICT                                                                \
  int64_t predict(Tensor x) {                                                  \
    NoGradGuard no_grad;                                                       \
    return model(x).argmax().item<int64_t>();                                  \
  }

namespace never_in_eval {
struct Classifier {
  Classifier() { load(model, "model.pt"); }
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  PREDICT
  Net model;
};
} // namespace never_in_eval

namespace built_by_a_method {
struct Classifier {
  void open(const std::string &path) {
    model = Net(0.2);
    load(model, path);
    model->to(kCPU);
  }
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  PREDICT
  Net model{nullptr};
};
} // namespace built_by_a_method

namespace trained_and_scored {
struct Trainer {
  Net model;
  optim::SGD optimizer{model->parameters(), 0.1};
  void epoch(Tensor x, Tensor y) {
    model->train();
    optimizer.zero_grad();
    mse_loss(model(x), y).backward();
    optimizer.step();
  }
  float validate(Tensor x, Tensor y) {
    NoGradGuard no_grad;
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
    return mse_loss(model(x), y).item<float>();
  }
};
} // namespace trained_and_scored

namespace left_in_eval {
struct Tuner {
  Tuner() {
    load(model, "model.pt");
    model->eval();
  }
  void tune(Tensor x, Tensor y) {
    optimizer.zero_grad();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-train]
    mse_loss(model(x), y).backward();
    optimizer.step();
  }
  Net model;
  optim::SGD optimizer{model->parameters(), 0.1};
};
} // namespace left_in_eval

namespace earlier_method {
struct Trainer {
  nn::Sequential model{nn::Linear(2, 2), nn::Dropout()};
  optim::SGD optimizer{model->parameters(), 0.1};
  void test(Tensor x) {
    model->eval();
    NoGradGuard no_grad;
    std::cout << model->forward(x);
  }
  void learn(Tensor x) {
    optimizer.zero_grad();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-train]
    model->forward(x).sum().backward();
    optimizer.step();
  }
};
void f(Trainer &trainer, Tensor x) {
  trainer.test(x);
  trainer.learn(x);
}
} // namespace earlier_method

namespace eval_in_constructor {
struct Classifier {
  Classifier() { model->eval(); }
  PREDICT
  Net model;
};
} // namespace eval_in_constructor

namespace eval_in_another_method {
struct Classifier {
  void freeze() { model->eval(); }
  PREDICT
  Net model;
};
} // namespace eval_in_another_method

namespace eval_under_a_flag {
struct Classifier {
  Classifier() { choose(true); }
  void choose(bool training) { model->train(training); }
  PREDICT
  Net model;
};
} // namespace eval_under_a_flag

namespace eval_in_another_file {
struct Classifier {
  void prepare();
  PREDICT
  Net model;
};
} // namespace eval_in_another_file

namespace eval_in_a_callback {
struct Classifier {
  std::function<void()> switcher() {
    return [this] { model->eval(); };
  }
  PREDICT
  Net model;
};
} // namespace eval_in_a_callback

namespace eval_through_apply {
struct Classifier {
  Classifier() {
    model->apply([](nn::Module &part) { part.eval(); });
  }
  PREDICT
  Net model;
};
} // namespace eval_through_apply

namespace eval_in_a_friend {
class Classifier {
  friend void prepare(Classifier &);
  PREDICT
  Net model;
};
} // namespace eval_in_a_friend

namespace frozen_in_constructor {
struct Teacher {
  Teacher() {
    model->eval();
    for (auto &weight : model->parameters())
      weight.requires_grad_(false);
  }
  int64_t label(Tensor x) { return model(x).argmax().item<int64_t>(); }
  Net model;
};
} // namespace frozen_in_constructor

namespace gradients_off_in_constructor {
struct Teacher {
  Teacher() {
    GradMode::set_enabled(false);
    model->eval();
  }
  int64_t label(Tensor x) { return model(x).argmax().item<int64_t>(); }
  Net model;
};
} // namespace gradients_off_in_constructor

namespace handed_out {
struct Classifier {
  Net network() { return model; }
  PREDICT
  Net model;
};
} // namespace handed_out

namespace handed_in {
struct Classifier {
  explicit Classifier(Net given) : model(given) {}
  PREDICT
  Net model;
};
} // namespace handed_in

namespace part_of_another {
struct Classifier {
  Classifier() { all->eval(); }
  PREDICT
  Net model;
  nn::Sequential all{model};
};
} // namespace part_of_another

namespace no_dropout {
struct Classifier {
  PREDICT
  Net model{0.0};
};
} // namespace no_dropout

namespace noise_on_purpose {
struct Sampler {
  Sampler() { model->train(); }
  PREDICT
  Net model;
};
} // namespace noise_on_purpose

namespace acts_while_learning {
struct Agent {
  PREDICT
  void learn(Tensor x) {
    optimizer.zero_grad();
    model(x).sum().backward();
    optimizer.step();
  }
  Net model;
  optim::SGD optimizer{model->parameters(), 0.1};
};
} // namespace acts_while_learning

} // namespace members
