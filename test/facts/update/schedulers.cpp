// Schedulers: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <algorithm>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <optional>
#include <thread>
#include <torch/torch.h>

namespace schedulers {

using torch::Tensor;
using torch::nn::Linear;
using torch::optim::Optimizer;
using torch::optim::SGD;
using torch::optim::StepLR;

namespace plateau_first {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  torch::optim::ReduceLROnPlateauScheduler s(o);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto l = m(x).sum();
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s.step(l.item<float>());
    o.step();
  }
}
} // namespace plateau_first

namespace plateau_last {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  torch::optim::ReduceLROnPlateauScheduler s(o);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    s.step(1.f);
  }
}
} // namespace plateau_last

namespace scheduler_unique_ptr {
void f(Linear m, Tensor x) {
  auto p = std::make_unique<SGD>(m->parameters(), .1);
  auto &o = *p;
  std::unique_ptr<torch::optim::LRScheduler> s =
      std::make_unique<StepLR>(*p, 3);
  for (int i = 0; i < 9; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s->step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace scheduler_unique_ptr

namespace scheduler_optional {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  std::optional<StepLR> s;
  s.emplace(o, 3);
  for (int i = 0; i < 9; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s->step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace scheduler_optional

namespace scheduler_member {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  StepLR s{o, 3};
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
      s.step();
      o.zero_grad();
      m(x).sum().backward();
      o.step();
    }
  }
};
void f(Tensor x) {
  Tr t;
  t.fit(x);
}
} // namespace scheduler_member

namespace scheduler_member_after_warm_up {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  StepLR s{o, 3};
  void warm(Tensor x) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      s.step();
      o.zero_grad();
      m(x).sum().backward();
      o.step();
    }
  }
};
void f(Tensor x) {
  Tr t;
  t.warm(x);
  t.fit(x);
}
} // namespace scheduler_member_after_warm_up

namespace scheduler_passed {
void ep(Linear m, Tensor x, Optimizer &o, torch::optim::LRScheduler &s) {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
  s.step();
  o.zero_grad();
  m(x).sum().backward();
  o.step();
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i)
    ep(m, x, o, s);
}
} // namespace scheduler_passed

namespace replay {
void f(Linear m, Tensor x, int done) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < done; ++i)
    s.step();
  for (int i = done; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    s.step();
  }
}
} // namespace replay

namespace replay_in_helper {
void skip(StepLR &s, int n) {
  while (n--)
    s.step();
}
void f(Linear m, Tensor x, int done) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  skip(s, done);
  for (int i = done; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    s.step();
  }
}
} // namespace replay_in_helper

namespace replay_by_continue {
void f(Linear m, Tensor x, int done) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    if (i < done) {
      s.step();
      continue;
    }
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    s.step();
  }
}
} // namespace replay_by_continue

namespace replay_then_wrong {
void f(Linear m, Tensor x, int done) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < done; ++i)
    s.step();
  for (int i = done; i < 9; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace replay_then_wrong

namespace skip_first_epoch {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    if (i > 0)
      s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace skip_first_epoch

namespace in_for_increment {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i, s.step()) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace in_for_increment

namespace two_schedulers_right {
void f(Linear m, Linear n, Tensor x) {
  SGD o(m->parameters(), 0.1);
  SGD p(n->parameters(), .1);
  StepLR s(o, 3), t(p, 3);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    s.step();
    p.zero_grad();
    n(x).sum().backward();
    p.step();
    t.step();
  }
}
} // namespace two_schedulers_right

namespace two_schedulers_swapped {
void f(Linear m, Linear n, Tensor x) {
  SGD o(m->parameters(), 0.1);
  SGD p(n->parameters(), .1);
  StepLR s(o, 3), t(p, 3);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    t.step();
    p.zero_grad();
    n(x).sum().backward();
    p.step();
    s.step();
  }
}
} // namespace two_schedulers_swapped

namespace unseen_epoch {
void ep(Optimizer &);
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    ep(o);
    s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace unseen_epoch

namespace own_scheduler_class {
struct W {
  Optimizer &o;
  void step() { o.param_groups()[0].options().set_lr(.1); }
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  W s{o};
  for (int i = 0; i < 9; ++i) {
    s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace own_scheduler_class

namespace subclass_optimizer_second_arg {
struct Cos : torch::optim::LRScheduler {
  Cos(int, Optimizer &o) : LRScheduler(o) {}
  std::vector<double> get_lrs() override { return get_current_lrs(); }
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  Cos s(9, o);
  int i = 0;
  do {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  } while (++i < 9);
}
} // namespace subclass_optimizer_second_arg

namespace scheduler_before_accumulated_step {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    if (i % 4 == 3) {
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
      s.step();
      o.step();
      o.zero_grad();
    }
  }
}
} // namespace scheduler_before_accumulated_step

namespace scheduler_after_accumulating_epoch {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int e = 0; e < 9; ++e) {
    for (int i = 0; i < 9; ++i) {
      m(x).sum().backward();
      if (i % 4 == 3) {
        o.step();
        o.zero_grad();
      }
    }
    s.step();
  }
}
} // namespace scheduler_after_accumulating_epoch

namespace scheduler_factory {
std::unique_ptr<StepLR> mk(Optimizer &o) {
  return std::make_unique<StepLR>(o, 3);
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  auto s = mk(o);
  for (int i = 0; i < 9; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s->step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace scheduler_factory

namespace scheduler_before_closure {
void f(Linear m, Tensor x) {
  torch::optim::LBFGS o(m->parameters());
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s.step();
    o.step([&] {
      o.zero_grad();
      auto l = m(x).sum();
      l.backward();
      return l;
    });
  }
}
} // namespace scheduler_before_closure

namespace scheduler_built_after_training {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 3; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace scheduler_built_after_training

namespace scheduler_null_test {
void f(Linear m, Tensor x, bool b) {
  SGD o(m->parameters(), 0.1);
  std::unique_ptr<StepLR> s;
  if (b)
    s = std::make_unique<StepLR>(o, 3);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    o.step();
    if (s)
      s->step();
  }
}
} // namespace scheduler_null_test

namespace schedule_printed {
void f(Linear m) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  for (int i = 0; i < 9; ++i) {
    s.step();
    std::cout << o.param_groups()[0].options().get_lr();
  }
}
} // namespace schedule_printed

namespace scheduler_in_lambda {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  StepLR s(o, 3);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
  auto begin = [&] { s.step(); };
  for (int i = 0; i < 9; ++i) {
    begin();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace scheduler_in_lambda

namespace scheduler_new {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  auto *s = new StepLR(o, 3);
  for (int i = 0; i < 9; ++i) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s->step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  }
  delete s;
}
} // namespace scheduler_new

namespace subclass_optimizer_first_arg_do {
struct Cos : torch::optim::LRScheduler {
  Cos(Optimizer &o, int) : LRScheduler(o) {}
  std::vector<double> get_lrs() override { return get_current_lrs(); }
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  Cos s(o, 9);
  int i = 0;
  do {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    s.step();
    o.zero_grad();
    m(x).sum().backward();
    o.step();
  } while (++i < 9);
}
} // namespace subclass_optimizer_first_arg_do

} // namespace schedulers
