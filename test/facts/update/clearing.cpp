// Clearing between steps: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <algorithm>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <optional>
#include <thread>
#include <torch/torch.h>

namespace clearing {

using torch::Tensor;
using torch::nn::Linear;
using torch::optim::Optimizer;
using torch::optim::SGD;
using torch::optim::StepLR;

namespace unique_ptr_member {
struct Tr {
  Linear m{2, 2};
  std::unique_ptr<Optimizer> o;
  Tr() { o = std::make_unique<torch::optim::Adam>(m->parameters()); }
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      m(x).sum().backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      o->step();
    }
  }
};
} // namespace unique_ptr_member

namespace optional_value {
void f(Linear m, Tensor x) {
  std::optional<SGD> o;
  o.emplace(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.value().step();
  }
}
} // namespace optional_value

namespace optional_mixed_access {
void f(Linear m, Tensor x) {
  std::optional<SGD> o;
  o.emplace(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    (*o).zero_grad();
    m(x).sum().backward();
    o.value().step();
  }
}
} // namespace optional_mixed_access

namespace cleared_per_epoch {
void f(Linear m, Tensor x, Optimizer &o) {
  for (int e = 0; e < 9; ++e) {
    o.zero_grad();
    for (int i = 0; i < x.size(0); ++i) {
      m(x[i]).sum().backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      o.step();
    }
  }
}
} // namespace cleared_per_epoch

namespace goto_loop {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  int i = 0;
  o.zero_grad();
again:
  m(x).sum().backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
  o.step();
  if (++i < 9)
    goto again;
}
} // namespace goto_loop

namespace do_while_zero_macro {
#define UPDATE(o, l)                                                           \
  do {                                                                         \
    (l).backward();                                                            \
    (o).step();                                                                \
  } while (0)
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    UPDATE(o, m(x).sum());
  }
}
} // namespace do_while_zero_macro

namespace do_while_macro_never {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  int i = 0;
  do {
    m(x).sum().backward();
    do {
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      o.step();
    } while (false);
  } while (++i < 9);
}
} // namespace do_while_macro_never

namespace gan_generator_forgotten {
void f(Tensor x) {
  Linear g(2, 2), d(2, 1);
  SGD og(g->parameters(), .1), od(d->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    od.zero_grad();
    d(x).sum().backward();
    d(g(x).detach()).sum().backward();
    od.step();
    d(g(x)).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    og.step();
  }
}
} // namespace gan_generator_forgotten

namespace gan_wrong_module_cleared {
void f(Tensor x) {
  Linear g(2, 2), d(2, 1);
  SGD og(g->parameters(), .1), od(d->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    d->zero_grad();
    d(x).sum().backward();
    od.step();
    d->zero_grad();
    d(g(x)).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    og.step();
  }
}
} // namespace gan_wrong_module_cleared

namespace vector_of_optimizers {
void f(Linear m, Tensor x, std::vector<std::shared_ptr<Optimizer>> &os) {
  for (int i = 0; i < 9; ++i) {
    for (auto &o : os)
      o->zero_grad();
    m(x).sum().backward();
    for (auto &o : os)
      o->step();
  }
}
} // namespace vector_of_optimizers

namespace vector_of_optimizers_never {
void f(Linear m, Tensor x, std::vector<std::shared_ptr<Optimizer>> &os) {
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    for (auto &o : os)
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      o->step();
  }
}
} // namespace vector_of_optimizers_never

namespace initializer_list_clears {
void f(Linear m, Linear n, Tensor x) {
  SGD o(m->parameters(), 0.1);
  SGD p(n->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    for (auto *q : {&o, &p})
      q->zero_grad();
    n(m(x)).sum().backward();
    o.step();
    p.step();
  }
}
} // namespace initializer_list_clears

namespace fold_clears {
template <class... O> void clear(O &...o) { (o.zero_grad(), ...); }
void f(Linear m, Linear n, Tensor x) {
  SGD o(m->parameters(), 0.1);
  SGD p(n->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    clear(o, p);
    n(m(x)).sum().backward();
    o.step();
    p.step();
  }
}
} // namespace fold_clears

namespace hand_cleared {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    for (auto &p : m->parameters())
      if (p.grad().defined())
        p.mutable_grad().zero_();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace hand_cleared

namespace grad_reset_by_assignment {
void f(Tensor w) {
  SGD o({w}, .1);
  for (int i = 0; i < 9; ++i) {
    w.mutable_grad() = Tensor();
    w.pow(2).sum().backward();
    o.step();
  }
}
} // namespace grad_reset_by_assignment

namespace plain_tensor {
void f() {
  auto w = torch::randn({3}, torch::requires_grad());
  SGD o({w}, .1);
  while (true) {
    auto l = w.pow(2).sum();
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
    if (l.item<float>() < .1)
      break;
  }
}
} // namespace plain_tensor

namespace raii_clears {
struct Clear {
  Optimizer &o;
  ~Clear() { o.zero_grad(); }
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    Clear c{o};
    m(x).sum().backward();
    o.step();
  }
}
} // namespace raii_clears

namespace ctor_clears {
struct Clear {
  explicit Clear(Optimizer &o) { o.zero_grad(); }
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    Clear c(o);
    m(x).sum().backward();
    o.step();
  }
}
} // namespace ctor_clears

namespace function_hook_captures {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  std::function<void()> c = [&] { o.zero_grad(); };
  for (int i = 0; i < 9; ++i) {
    c();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace function_hook_captures

namespace pure_virtual_hook {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  virtual void begin() = 0;
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      begin();
      m(x).sum().backward();
      o.step();
    }
  }
};
} // namespace pure_virtual_hook

namespace override_clears {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  virtual void begin() {}
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      begin();
      m(x).sum().backward();
      o.step();
    }
  }
};
struct D : Tr {
  void begin() override { o.zero_grad(); }
};
void f(Tensor x) {
  D d;
  d.fit(x);
}
} // namespace override_clears

namespace unseen_logger_gets_float {
void log_it(float);
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto l = m(x).sum();
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
    log_it(l.item<float>());
  }
}
} // namespace unseen_logger_gets_float

namespace unseen_gets_const_optimizer {
void log_lr(const Optimizer &);
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
    log_lr(o);
  }
}
} // namespace unseen_gets_const_optimizer

namespace unseen_gets_model {
void prep(Linear &);
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    prep(m);
    m(x).sum().backward();
    o.step();
  }
}
} // namespace unseen_gets_model

namespace escaped_before_loop {
struct Hooks {
  void attach(Optimizer *);
  void fire();
};
void f(Linear m, Tensor x, Hooks &h) {
  SGD o(m->parameters(), 0.1);
  h.attach(&o);
  for (int i = 0; i < 9; ++i) {
    h.fire();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace escaped_before_loop

namespace saved_each_pass {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
    torch::save(o, "o.pt");
    torch::save(m, "m.pt");
  }
}
} // namespace saved_each_pass

namespace own_zero_grad {
struct Meter {
  int n;
  void zero_grad() { n = 0; }
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  Meter k;
  for (int i = 0; i < 9; ++i) {
    k.zero_grad();
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
}
} // namespace own_zero_grad

namespace own_step {
struct Env {
  int n = 0;
  void step() { ++n; }
  void zero_grad() {}
};
void f(Linear m, Tensor x) {
  Env e;
  for (int i = 0; i < 9; ++i) {
    e.zero_grad();
    e.step();
    m(x).sum().backward();
    e.step();
  }
}
} // namespace own_step

namespace generic_lambda {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  auto up = [](auto &q, auto l) {
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    q.step();
  };
  for (int i = 0; i < 9; ++i)
    up(o, m(x).sum());
}
} // namespace generic_lambda

namespace for_each_lambda {
void f(Linear m, std::vector<Tensor> xs) {
  SGD o(m->parameters(), 0.1);
  std::for_each(xs.begin(), xs.end(), [&](const Tensor &x) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  });
}
} // namespace for_each_lambda

namespace template_two_instances {
template <class O> void fit(Linear m, Tensor x, O &o) {
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  torch::optim::Adam a(m->parameters());
  fit(m, x, o);
  fit(m, x, a);
}
} // namespace template_two_instances

namespace recursion {
void go(Linear m, Tensor x, Optimizer &o, int n) {
  if (!n)
    return;
  m(x).sum().backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
  o.step();
  go(m, x, o, n - 1);
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  go(m, x, o, 9);
}
} // namespace recursion

namespace closure_never_clears {
void f(Linear m, Tensor x) {
  torch::optim::LBFGS o(m->parameters());
  auto c = [&] {
    auto l = m(x).sum();
    l.backward();
    return l;
  };
  for (int i = 0; i < 9; ++i)
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step(c);
}
} // namespace closure_never_clears

namespace data_loader {
void f(Linear m) {
  auto dl = torch::data::make_data_loader(
      torch::data::datasets::MNIST("d").map(torch::data::transforms::Stack<>()),
      8);
  SGD o(m->parameters(), 0.1);
  for (auto &b : *dl) {
    torch::nll_loss(m(b.data), b.target).backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
}
} // namespace data_loader

namespace custom_optimizer {
struct Lion : Optimizer {
  using Optimizer::Optimizer;
  Tensor step(LossClosure c = nullptr) override {
    torch::NoGradGuard g;
    for (auto &p : param_groups_[0].params())
      p.sub_(p.grad().sign());
    return {};
  }
};
void f(Linear m, Tensor x, Lion &o) {
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
}
} // namespace custom_optimizer

namespace autograd_backward {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    torch::autograd::backward({m(x).sum()});
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
}
} // namespace autograd_backward

namespace getter_alias {
struct Tr {
  Linear m{2, 2};
  std::unique_ptr<Optimizer> o;
  Optimizer &opt() { return *o; }
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      opt().zero_grad();
      m(x).sum().backward();
      o->step();
    }
  }
};
} // namespace getter_alias

namespace getter_never {
struct Tr {
  Linear m{2, 2};
  std::unique_ptr<Optimizer> o;
  Optimizer &opt() { return *o; }
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      m(x).sum().backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      opt().step();
    }
  }
};
} // namespace getter_never

namespace retry_loop {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  o.zero_grad();
  for (int i = 0; i < 9; ++i) {
    auto l = m(x[i]).sum();
    if (l.isnan().item<bool>())
      continue;
    l.backward();
    o.step();
    break;
  }
}
} // namespace retry_loop

namespace fresh_model_each_pass {
void f(Tensor x) {
  for (int i = 0; i < 9; ++i) {
    Linear m(2, 2);
    SGD o(m->parameters(), 0.1);
    m(x).sum().backward();
    o.step();
  }
}
} // namespace fresh_model_each_pass

namespace one_step_for_each_agent {
struct A {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
};
void f(std::vector<A> &as, Tensor x) {
  for (auto &a : as)
    a.o.zero_grad();
  for (auto &a : as) {
    a.m(x).sum().backward();
    a.o.step();
  }
}
} // namespace one_step_for_each_agent

namespace one_step_for_each_index {
void f(std::vector<Linear> &ms, std::vector<SGD> &os, Tensor x) {
  for (size_t i = 0; i < os.size(); ++i)
    os[i].zero_grad();
  for (size_t i = 0; i < os.size(); ++i) {
    ms[i](x).sum().backward();
    os[i].step();
  }
}
} // namespace one_step_for_each_index

namespace map_key_forgotten {
void f(Linear g, Linear d, Tensor x,
       std::map<std::string, std::unique_ptr<Optimizer>> &os) {
  for (int i = 0; i < 9; ++i) {
    os["d"]->zero_grad();
    d(x).sum().backward();
    os["d"]->step();
    d(g(x)).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    os["g"]->step();
  }
}
} // namespace map_key_forgotten

namespace cleared_only_on_exit {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto l = m(x).sum();
    if (l.isnan().item<bool>()) {
      o.zero_grad();
      return;
    }
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
}
} // namespace cleared_only_on_exit

namespace try_catch {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    try {
      m(x).sum().backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      o.step();
    } catch (const c10::Error &) {
      continue;
    }
  }
}
} // namespace try_catch

namespace last_flush {
void f(Linear m, Tensor x, int n) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < n; ++i) {
    m(x).sum().backward();
    if ((i + 1) % 4 == 0) {
      o.step();
      o.zero_grad();
    }
  }
  if (n % 4)
    o.step();
}
} // namespace last_flush

namespace this_zero_grad {
struct N : torch::nn::Module {
  Linear m{nullptr};
  N() { m = register_module("m", Linear(2, 2)); }
  void fit(Tensor x) {
    SGD o(parameters(), .1);
    for (int i = 0; i < 9; ++i) {
      zero_grad();
      m(x).sum().backward();
      o.step();
    }
  }
};
} // namespace this_zero_grad

namespace child_cleared_by_parent {
struct N : torch::nn::Module {
  Linear m{nullptr};
  N() { m = register_module("m", Linear(2, 2)); }
};
void f(Tensor x) {
  auto n = std::make_shared<N>();
  SGD o(n->m->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    n->zero_grad();
    n->m(x).sum().backward();
    o.step();
  }
}
} // namespace child_cleared_by_parent

namespace two_optimizers_same_params {
void f(Tensor x) {
  Linear m(2, 2);
  SGD o(m->parameters(), 0.1);
  torch::optim::Adam a(m->parameters());
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    if (i < 4)
      a.step();
    else
      o.step();
  }
}
} // namespace two_optimizers_same_params

namespace chosen_by_ternary {
void f(Linear m, Tensor x, Optimizer &a, Optimizer &b) {
  for (int i = 0; i < 9; ++i) {
    Optimizer &o = i < 4 ? a : b;
    a.zero_grad();
    b.zero_grad();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace chosen_by_ternary

namespace bind_clears {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  auto c = std::bind(&Optimizer::zero_grad, &o, true);
  for (int i = 0; i < 9; ++i) {
    c();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace bind_clears

namespace method_called_twice {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  void up(Tensor x) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  }
};
void f(Tensor x, Tensor y) {
  Tr t;
  t.up(x);
  t.up(y);
}
} // namespace method_called_twice

namespace two_trainers_once_each {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  void up(Tensor x) {
    m(x).sum().backward();
    o.step();
  }
};
void f(Tensor x, Tensor y) {
  Tr t, u;
  t.up(x);
  u.up(y);
}
} // namespace two_trainers_once_each

namespace static_optimizer {
Linear m(2, 2);
SGD o(m->parameters(), .1);
void up(Tensor x) {
  m(x).sum().backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
  o.step();
}
void f(Tensor x) {
  for (int i = 0; i < 9; ++i)
    up(x);
}
} // namespace static_optimizer

namespace structured_binding {
auto make(Linear m) {
  return std::make_pair(m, std::make_shared<SGD>(m->parameters(), .1));
}
void f(Linear k, Tensor x) {
  auto [m, o] = make(k);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o->step();
  }
}
} // namespace structured_binding

namespace higher_order_loop {
template <class F> void repeat(int n, F f) {
  for (int i = 0; i < n; ++i)
    f();
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  repeat(9, [&] {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    o.step();
  });
}
} // namespace higher_order_loop

namespace array_index_forgotten {
void f(Linear g, Linear d, Tensor x, std::vector<SGD> &os) {
  for (int i = 0; i < 9; ++i) {
    os[0].zero_grad();
    d(x).sum().backward();
    os[0].step();
    d(g(x)).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
    os[1].step();
  }
}
} // namespace array_index_forgotten

namespace goto_never_cleared {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  int i = 0;
again:
  m(x).sum().backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
  o.step();
  if (++i < 9)
    goto again;
}
} // namespace goto_never_cleared

} // namespace clearing
