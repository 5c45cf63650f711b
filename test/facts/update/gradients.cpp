// Steps that find no gradients: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <algorithm>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <optional>
#include <thread>
#include <torch/torch.h>

namespace gradients {

using torch::Tensor;
using torch::nn::Linear;
using torch::optim::Optimizer;
using torch::optim::SGD;
using torch::optim::StepLR;

namespace helper_clears {
// CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
void reset(Optimizer *o) { o->zero_grad(); }
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    reset(&o);
    o.step();
  }
}
} // namespace helper_clears

namespace guarded_helper_clears {
void reset(Optimizer *o) {
  if (o)
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    o->zero_grad();
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    reset(&o);
    o.step();
  }
}
} // namespace guarded_helper_clears

namespace member_module_owned {
struct Tr {
  Linear m;
  SGD o;
  Tr() : m(2, 2), o(m->parameters(), .1) {}
  void up(Tensor x) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    m->zero_grad();
    o.step();
  }
};
} // namespace member_module_owned

namespace member_module_owned_ptr {
struct Tr {
  Linear m{2, 2};
  std::unique_ptr<Optimizer> o;
  Tr() { o = std::make_unique<SGD>(m->parameters(), .1); }
  void up(Tensor x) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    m->zero_grad();
    o->step();
  }
};
} // namespace member_module_owned_ptr

namespace owned_through_variable {
void f(Linear m, Tensor x) {
  auto ps = m->parameters();
  SGD o(ps, .1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    m->zero_grad();
    o.step();
  }
}
} // namespace owned_through_variable

namespace owned_through_caller {
void up(Linear &m, Optimizer &o, Tensor x) {
  m(x).sum().backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
  m->zero_grad();
  o.step();
}
void f(Tensor x) {
  Linear m(2, 2);
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i)
    up(m, o, x);
}
} // namespace owned_through_caller

namespace module_not_known_owned {
void f(Linear m, Linear d, Optimizer &o, Tensor x) {
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    d(m(x)).sum().backward();
    d->zero_grad();
    o.step();
  }
}
} // namespace module_not_known_owned

namespace other_optimizer_cleared {
void f(Linear g, Linear d, Tensor x) {
  SGD og(g->parameters(), .1), od(d->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    d(x).sum().backward();
    od.step();
    od.zero_grad();
    og.zero_grad();
    d(g(x)).sum().backward();
    od.zero_grad();
    og.step();
  }
}
} // namespace other_optimizer_cleared

namespace gan_generator_cleared {
void f(Linear g, Linear d, Tensor x) {
  SGD og(g->parameters(), .1), od(d->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    od.zero_grad();
    d(x).sum().backward();
    od.step();
    d(g(x)).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    og.zero_grad();
    og.step();
  }
}
} // namespace gan_generator_cleared

namespace both_branches_clear {
void f(Linear m, Tensor x, bool b) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    if (b)
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
      o.zero_grad(true);
    else
      m->zero_grad(false);
    o.step();
  }
}
} // namespace both_branches_clear

namespace same_condition_cleared {
void f(Linear m, Tensor x, bool t) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto l = m(x).sum();
    if (t)
      l.backward();
    if (t)
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
      o.zero_grad();
    if (t)
      o.step();
  }
}
} // namespace same_condition_cleared

namespace nan_cleared_falls_through {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto l = m(x).sum();
    l.backward();
    if (l.isnan().item<bool>())
      o.zero_grad();
    o.step();
  }
}
} // namespace nan_cleared_falls_through

namespace adversarial_training {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto a = x.clone().requires_grad_();
    m(a).sum().backward();
    auto adv = (a + a.grad().sign()).detach();
    o.zero_grad();
    m(adv).sum().backward();
    o.step();
  }
}
} // namespace adversarial_training

namespace cleared_in_catch {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    try {
      m(x).sum().backward();
    } catch (...) {
      o.zero_grad();
    }
    o.step();
  }
}
} // namespace cleared_in_catch

namespace micro_batches_then_clear {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    for (auto &c : x.chunk(4))
      m(c).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    o.zero_grad();
    o.step();
  }
}
} // namespace micro_batches_then_clear

namespace lambda_applies {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  auto apply = [&] {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    o.zero_grad();
    o.step();
  };
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    apply();
  }
}
} // namespace lambda_applies

namespace closure_clears_last {
void f(Linear m, Tensor x) {
  torch::optim::LBFGS o(m->parameters());
  for (int i = 0; i < 9; ++i)
    o.step([&] {
      auto l = m(x).sum();
      l.backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
      o.zero_grad();
      return l;
    });
}
} // namespace closure_clears_last

namespace pcgrad {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    m(x).sum().backward();
    auto g = m->weight.grad().clone();
    o.zero_grad();
    m->weight.mutable_grad() = g * 2;
    o.step();
  }
}
} // namespace pcgrad

namespace unseen_backward_after_clear {
void restore(Linear &);
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  m(x).sum().backward();
  o.zero_grad();
  restore(m);
  o.step();
}
} // namespace unseen_backward_after_clear

namespace null_tested_block {
void f(Linear m, Tensor x, Optimizer *o) {
  for (int i = 0; i < 9; ++i) {
    auto l = m(x).sum();
    if (!o)
      continue;
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    o->zero_grad();
    o->step();
  }
}
} // namespace null_tested_block

namespace switch_case {
void f(Linear m, Tensor x, int k) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i)
    switch (k) {
    case 0:
      m(x).sum().backward();
      [[fallthrough]];
    default:
      break;
    case 1:
      m(x).sum().backward();
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
      o.zero_grad();
      o.step();
      break;
    }
}
} // namespace switch_case

namespace crtp_clears {
template <class D> struct B {
  void up(Tensor l) {
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    static_cast<D *>(this)->o.zero_grad();
    static_cast<D *>(this)->o.step();
  }
};
struct D : B<D> {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
};
void f(D &d, Tensor x) { d.up(d.m(x).sum()); }
} // namespace crtp_clears

namespace vector_cleared_before_step {
void f(Linear m, Tensor x, std::vector<SGD> &os) {
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    for (auto &o : os) {
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
      o.zero_grad();
      o.step();
    }
  }
}
} // namespace vector_cleared_before_step

namespace unseen_logger_between {
void log_it(float);
void f(Linear m, Tensor x, Optimizer &o) {
  auto l = m(x).sum();
  l.backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
  o.zero_grad();
  log_it(l.item<float>());
  o.step();
}
} // namespace unseen_logger_between

namespace one_of_two_modules_cleared {
void f(Linear m, Linear n, Tensor x) {
  SGD o(m->parameters(), 0.1);
  o.add_param_group(n->parameters());
  for (int i = 0; i < 9; ++i) {
    n->zero_grad();
    m->zero_grad();
    n(m(x)).sum().backward();
    o.step();
  }
}
} // namespace one_of_two_modules_cleared

namespace member_forgot {
struct Tr {
  Linear m{2, 2};
  std::shared_ptr<Optimizer> o;
  float up(Tensor x) {
    o->zero_grad();
    auto l = m(x).sum();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o->step();
    return l.item<float>();
  }
};
} // namespace member_forgot

namespace own_backward {
struct Loss {
  Tensor v;
  void backward() {}
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    Loss l{m(x)};
    l.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
  }
}
} // namespace own_backward

namespace cleared_at_end_no_backward {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto l = m(x).sum();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
    o.zero_grad();
  }
}
} // namespace cleared_at_end_no_backward

namespace autograd_grad_dropped {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto g = torch::autograd::grad({m(x).sum()}, m->parameters());
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
  }
}
} // namespace autograd_grad_dropped

namespace autograd_grad_assigned {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  auto ps = m->parameters();
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto g = torch::autograd::grad({m(x).sum()}, ps);
    for (size_t k = 0; k < g.size(); ++k)
      ps[k].mutable_grad() = g[k];
    o.step();
  }
}
} // namespace autograd_grad_assigned

namespace unseen_gets_loss {
void back(Tensor);
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    back(m(x).sum());
    o.step();
  }
}
} // namespace unseen_gets_loss

namespace callback_does_backward {
void f(Optimizer &o, const std::function<void()> &cb) {
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    cb();
    o.step();
  }
}
} // namespace callback_does_backward

namespace backward_in_threads {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    std::vector<std::thread> ts;
    for (int k = 0; k < 2; ++k)
      ts.emplace_back([&, k] { m(x[k]).sum().backward(); });
    for (auto &t : ts)
      t.join();
    o.step();
  }
}
} // namespace backward_in_threads

namespace backward_in_parallel_for {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  o.zero_grad();
  at::parallel_for(0, 4, 1,
                   [&](int64_t b, int64_t) { m(x[b]).sum().backward(); });
  o.step();
}
} // namespace backward_in_parallel_for

namespace backward_async_function {
void work(Linear m, Tensor x) { m(x).sum().backward(); }
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  o.zero_grad();
  std::async(std::launch::async, work, m, x).get();
  o.step();
}
} // namespace backward_async_function

namespace backward_in_forward {
struct NImpl : torch::nn::Module {
  Linear m{nullptr};
  NImpl() { m = register_module("m", Linear(2, 2)); }
  Tensor forward(Tensor x) {
    auto l = m(x).sum();
    l.backward();
    return l;
  }
};
TORCH_MODULE(N);
void f(N n, Tensor x) {
  SGD o(n->parameters(), .1);
  o.zero_grad();
  n(x);
  o.step();
}
} // namespace backward_in_forward

namespace conditional_backward {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto l = m(x).sum();
    if (l.requires_grad())
      l.backward();
    o.step();
  }
}
} // namespace conditional_backward

namespace lambda_never_called {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto c = [&] {
      auto l = m(x).sum();
      l.backward();
      return l;
    };
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
  }
}
} // namespace lambda_never_called

namespace closure_without_backward {
void f(Linear m, Tensor x) {
  torch::optim::LBFGS o(m->parameters());
  for (int i = 0; i < 9; ++i)
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step([&] {
      o.zero_grad();
      return m(x).sum();
    });
}
} // namespace closure_without_backward

namespace constexpr_off {
template <bool B> void up(Linear m, Tensor x, Optimizer &o) {
  o.zero_grad();
  auto l = m(x).sum();
  if constexpr (B)
    l.backward();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
  o.step();
}
void f(Linear m, Tensor x, Optimizer &o) { up<false>(m, x, o); }
} // namespace constexpr_off

namespace helpers_swapped {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  void a() { o.zero_grad(); }
  void b(Tensor x) { m(x).sum().backward(); }
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
  void c() { o.step(); }
  void fit(Tensor x) {
    for (int i = 0; i < 9; ++i) {
      a();
      c();
      b(x);
    }
  }
};
} // namespace helpers_swapped

namespace split_methods {
struct Tr {
  Linear m{2, 2};
  SGD o{m->parameters(), .1};
  void b(Tensor x) { m(x).sum().backward(); }
  void c() {
    o.step();
    o.zero_grad();
  }
};
} // namespace split_methods

namespace pipelined {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  m(x).sum().backward();
  for (int i = 0; i < 9; ++i) {
    o.step();
    o.zero_grad();
    m(x).sum().backward();
  }
}
} // namespace pipelined

namespace delayed_step {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  o.zero_grad();
  for (int i = 0; i < 9; ++i) {
    if (i > 0 && i % 4 == 0) {
      o.step();
      o.zero_grad();
    }
    m(x).sum().backward();
  }
}
} // namespace delayed_step

namespace module_cleared_no_backward {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m->zero_grad();
    auto l = m(x).sum();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
  }
}
} // namespace module_cleared_no_backward

namespace gan_second_forgot {
void f(Linear g, Linear d, Tensor x) {
  SGD og(g->parameters(), .1), od(d->parameters(), .1);
  for (int i = 0; i < 9; ++i) {
    od.zero_grad();
    d(x).sum().backward();
    od.step();
    og.zero_grad();
    auto l = d(g(x)).sum();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    og.step();
  }
}
} // namespace gan_second_forgot

namespace backward_only_on_exit {
void f(Linear m, Tensor x, bool dbg) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto l = m(x).sum();
    if (dbg) {
      l.backward();
      return;
    }
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
  }
}
} // namespace backward_only_on_exit

namespace forgot_with_clip_free_logging {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  std::vector<float> h;
  for (int i = 0; i < 9; ++i) {
    o.zero_grad();
    auto l = m(x).sum();
    h.push_back(l.item<float>());
    std::cout << l << std::endl;
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-step-before-backward]
    o.step();
  }
}
} // namespace forgot_with_clip_free_logging

namespace grads_copied_from_worker {
void f(Linear m, Linear w, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    o.zero_grad(false);
    m->weight.grad().copy_(w->weight.grad());
    o.step();
  }
}
} // namespace grads_copied_from_worker

namespace function_pointer_backward {
void f(Linear m, Tensor x, void (*b)(const Tensor &)) {
  SGD o(m->parameters(), 0.1);
  o.zero_grad();
  b(m(x).sum());
  o.step();
}
} // namespace function_pointer_backward

namespace recursive_backward {
void b(std::vector<Tensor> &ls, size_t i) {
  if (i == ls.size())
    return;
  b(ls, i + 1);
  ls[i].backward();
}
void f(Optimizer &o, std::vector<Tensor> ls) {
  o.zero_grad();
  b(ls, 0);
  o.step();
}
} // namespace recursive_backward

namespace holder_explicit_forward {
struct NImpl : torch::nn::Module {
  Linear m{nullptr};
  NImpl() { m = register_module("m", Linear(2, 2)); }
  Tensor forward(Tensor x) {
    auto l = m(x).sum();
    l.backward();
    return l;
  }
};
TORCH_MODULE(N);
void f(N n, Tensor x) {
  SGD o(n->parameters(), .1);
  o.zero_grad();
  n->forward(x);
  o.step();
}
} // namespace holder_explicit_forward

namespace thread_direct {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  o.zero_grad();
  std::thread t([&] { m(x).sum().backward(); });
  t.join();
  o.step();
}
} // namespace thread_direct

namespace method_applies {
void apply(Optimizer &o) {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
  o.zero_grad();
  o.step();
}
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    m(x).sum().backward();
    apply(o);
  }
}
} // namespace method_applies

namespace member_ptr_initializer {
struct Tr {
  Linear m{2, 2};
  std::unique_ptr<Optimizer> o;
  Tr() : o(std::make_unique<SGD>(m->parameters(), .1)) {}
  void up(Tensor x) {
    m(x).sum().backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    m->zero_grad();
    o->step();
  }
};
} // namespace member_ptr_initializer

namespace same_condition_two_blocks {
void f(Linear m, Tensor x, bool t) {
  SGD o(m->parameters(), 0.1);
  for (int i = 0; i < 9; ++i) {
    auto l = m(x).sum();
    if (t)
      l.backward();
    if (t) {
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
      o.zero_grad();
      o.step();
    }
  }
}
} // namespace same_condition_two_blocks

namespace callbacks_vector {
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  std::vector<std::function<void()>> cs;
  cs.push_back([&] { o.zero_grad(); });
  for (int i = 0; i < 9; ++i) {
    for (auto &c : cs)
      c();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace callbacks_vector

namespace unseen_wrapper_ctor {
struct Sc {
  explicit Sc(Optimizer &);
  void begin();
};
void f(Linear m, Tensor x) {
  SGD o(m->parameters(), 0.1);
  Sc s(o);
  for (int i = 0; i < 9; ++i) {
    s.begin();
    m(x).sum().backward();
    o.step();
  }
}
} // namespace unseen_wrapper_ctor

} // namespace gradients
