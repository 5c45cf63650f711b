// Constants and conditions: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <functional>
#include <iostream>
#include <optional>
#include <torch/torch.h>

namespace constants {
using namespace torch;

inline nn::Sequential loaded() {
  nn::Sequential model(nn::Linear(2, 2), nn::Dropout());
  load(model, "model.pt");
  return model;
}

// Runs a model in training mode, unless `test` holds.
#define SCORE_UNLESS(test)                                                     \
  auto model = loaded();                                                       \
  if (test)                                                                    \
    model->eval();                                                             \
  NoGradGuard no_grad;                                                         \
  std::cout << model->forward(x)

enum class Phase { Train, Test };
struct Settings {
  bool evaluate = false;
  Phase phase = Phase::Train;
  std::string name = "train";
  struct {
    int level = 0;
  } inner;
};

namespace through_an_argument {
// CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
void score(Tensor x, bool evaluate = false) { SCORE_UNLESS(evaluate); }
void f(Tensor x) { score(x); }
} // namespace through_an_argument

namespace through_a_struct {
void score(Tensor x, Settings s) {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  SCORE_UNLESS(s.evaluate || s.phase != Phase::Train || s.name == "test" ||
               s.inner.level > 1);
}
void f(Tensor x) {
  Settings s;
  s.inner.level += 1;
  score(x, s);
}
} // namespace through_a_struct

namespace through_a_member {
struct Scorer {
  explicit Scorer(const std::string &split) : split(split + "ing") {}
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  void score(Tensor x) { SCORE_UNLESS(split != "training"); }
  std::string split;
};
void f(Tensor x) { std::make_unique<Scorer>("train")->score(x); }
} // namespace through_a_member

namespace through_a_global {
const Settings defaults{.evaluate = false};
// CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
void f(Tensor x) { SCORE_UNLESS(defaults.evaluate); }
} // namespace through_a_global

namespace through_a_switch {
void prepare(nn::Sequential model, Phase phase) {
  switch (phase) {
  case Phase::Test:
    model->eval();
    break;
  default:
    break;
  }
}
void f(Tensor x) {
  auto left = loaded(), switched = loaded();
  prepare(left, Phase::Train);
  prepare(switched, Phase::Test);
  NoGradGuard no_grad;
  std::cout << switched->forward(x);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  std::cout << left->forward(x);
}
} // namespace through_a_switch

namespace through_submodules {
struct BlockImpl : nn::Module {
  nn::Sequential body = register_module("body", nn::Sequential(nn::Identity()));
  BlockImpl(double rate, bool normalize = false) {
    body->push_back(nn::Dropout(rate));
    if (normalize)
      body->push_back(nn::BatchNorm1d(2));
  }
  Tensor forward(Tensor x) { return body->forward(x); }
};
TORCH_MODULE(Block);
struct NetImpl : nn::Module {
  Block block;
  explicit NetImpl(double rate)
      : block(register_module("block", Block(rate))) {}
  Tensor forward(Tensor x) { return block(x); }
};
TORCH_MODULE(Net);
void f(Tensor x) {
  Net plain(0.0), noisy(0.5);
  NoGradGuard no_grad;
  std::cout << plain(x);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  std::cout << noisy(x);
}
void has_nothing_to_record(Tensor x) {
  Net plain(0.0);
  plain->eval();
  std::cout << plain(x);
}
struct Holds : nn::Module {
  // CHECK: :[[@LINE+1]]:{{.*}}'normed'{{.*}}[torch-module-unregistered-submodule]
  Block normed{0.0, true};
  Block stateless{0.0};
};
} // namespace through_submodules

namespace registration_left_out {
struct Net : nn::Module {
  // CHECK: :[[@LINE+1]]:{{.*}}'head'{{.*}}[torch-module-unregistered-submodule]
  nn::Linear head{2, 2};
  nn::Linear extra{2, 2};
  bool use_extra = false;
  void attach(bool wanted) {
    if (wanted)
      register_module("head", head);
  }
  Net() {
    attach(false);
    if (use_extra)
      register_module("extra", extra);
  }
};
} // namespace registration_left_out

namespace one_condition_twice {
void f(Tensor x, int n, int k) {
  auto model = loaded();
  if ((n + 1) % k == 0)
    model->eval();
  NoGradGuard no_grad;
  if (0 == (1 + n) % k)
    std::cout << model->forward(x);
  else
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
    std::cout << model->forward(x);
}
} // namespace one_condition_twice

namespace guard_under_a_flag {
void run(nn::Sequential model, Tensor x, bool train) {
  std::optional<NoGradGuard> guard;
  if (train)
    guard.emplace();
  model->eval();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
  std::cout << model->forward(x);
}
void f(Tensor x) { run(loaded(), x, false); }
} // namespace guard_under_a_flag

// In the rest, what looks like a constant is none.

void parse(bool &flag), parse(Settings &settings), watch(bool *flag), wait();
void later(std::function<void()>);
bool verbose = false;
static bool toggled = false;
void toggle() { toggled = true; }

void by_reference(Tensor x) {
  bool on = false;
  parse(on);
  SCORE_UNLESS(on);
}
void from_a_stream(Tensor x) {
  bool on = false;
  std::cin >> on;
  SCORE_UNLESS(on);
}
void whole_struct(Tensor x) {
  Settings s;
  parse(s);
  SCORE_UNLESS(s.inner.level);
}
void kept_pointer(Tensor x) {
  bool on;
  watch(&on);
  on = false;
  wait();
  SCORE_UNLESS(on);
}
void own_pointer(Tensor x) {
  bool on = false, *p = &on;
  *p = true;
  SCORE_UNLESS(on);
}
void in_a_callback(Tensor x) {
  bool on;
  later([&] { on = true; });
  on = false;
  wait();
  SCORE_UNLESS(on);
}
void other_files(Tensor x) { SCORE_UNLESS(verbose); }
void other_functions(Tensor x) { SCORE_UNLESS(toggled); }
void earlier_calls(Tensor x) {
  static int calls = 0;
  SCORE_UNLESS(calls++);
}
void tied(Tensor x) {
  bool on = false;
  std::tie(on) = std::tuple(true);
  SCORE_UNLESS(on);
}
void appended(Tensor x) {
  std::string s = "a";
  s += "b";
  SCORE_UNLESS(s != "a");
}
void wrapped(Tensor x) {
  unsigned n = 0;
  --n;
  SCORE_UNLESS(n > 0);
}
void filled(Tensor x) {
  std::optional<int> n;
  n = 0;
  SCORE_UNLESS(n);
}
void after_a_loop(Tensor x, int n) {
  int count = 0;
  while (n--)
    ++count;
  SCORE_UNLESS(count > 2);
}
void original(Tensor x) {
  Settings s{true}, copy = s;
  copy.evaluate = false;
  SCORE_UNLESS(s.evaluate);
}
void assigned(Tensor x) {
  Settings s, other{true};
  s = other;
  other.evaluate = false;
  SCORE_UNLESS(s.evaluate);
}
void element(Tensor x) {
  Settings s{true};
  std::vector<Settings> all;
  all.push_back(s);
  all[0].evaluate = false;
  SCORE_UNLESS(s.evaluate);
}
void captured(Tensor x) {
  bool on = true;
  auto score = [=] { SCORE_UNLESS(on); };
  on = false;
  score();
}
void handled(Tensor x) {
  bool on = false;
  try {
    on = true;
    wait();
  } catch (...) {
    SCORE_UNLESS(on);
  }
}
void jumped(Tensor x, bool skip) {
  bool on = true;
  if (skip)
    goto done;
  on = false;
done:
  SCORE_UNLESS(on);
}
void bump(Settings &s) { ++s.inner.level; }
void third_iteration(Tensor x) {
  Settings s;
  for (;; bump(s)) {
    SCORE_UNLESS(s.inner.level > 1);
  }
}
void changed_between(Tensor x, int n) {
  auto model = loaded();
  if (n % 2 == 0)
    model->eval();
  ++n;
  NoGradGuard no_grad;
  if (n % 2 != 0)
    std::cout << model->forward(x);
}

namespace switched_off_on_purpose {
void f(nn::Linear model, Tensor x) {
  const bool decay = false;
  optim::SGD optimizer(model->parameters(), 0.1);
  optim::StepLR scheduler(optimizer, 3);
  for (int i = 0; i < 9; ++i) {
    optimizer.zero_grad();
    model(x).sum().backward();
    optimizer.step();
    if (decay)
      scheduler.step();
  }
}
} // namespace switched_off_on_purpose

} // namespace constants
