// Members that part from the registry: each namespace is one case, and is correct unless marked.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <optional>
#include <span>
#include <torch/torch.h>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <variant>

namespace rebinding {

namespace nn = torch::nn;
using torch::Tensor;
using torch::nn::Module;
using Layers = std::vector<nn::Linear>;

namespace outside {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use() {
  auto n = std::make_shared<Net>();
  n->l = nn::Linear(3, 1);
}
} // namespace outside

namespace outside_replace {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use() {
  auto n = std::make_shared<Net>();
  n->l = nn::Linear(3, 1);
  n->replace_module("l", n->l);
}
} // namespace outside_replace

namespace replace_local_first {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  nn::Linear f(3, 1);
  n.replace_module("l", f);
  n.l = f;
}
} // namespace replace_local_first

namespace replace_other_object {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  n.replace_module("l", nn::Linear(3, 1));
  n.l = nn::Linear(3, 1);
}
} // namespace replace_other_object

namespace unregister_register {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  n.unregister_module("l");
  n.l = nn::Linear(3, 1);
  n.register_module("l", n.l);
}
} // namespace unregister_register

namespace deref_assign {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  *n.l = *nn::Linear(3, 1);
  n.w.data() = torch::ones({3});
  n.w += 1;
}
} // namespace deref_assign

namespace local_handle {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  auto l = n.l;
  l = nn::Linear(3, 1);
  auto w = n.w;
  w = w * 2;
}
} // namespace local_handle

namespace reference {
struct Net : Module {
  nn::Linear l{3, 3};
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  auto &w = n.w;
  w = w * 2;
}
} // namespace reference

namespace helper_reference {
struct Net : Module {
  nn::Linear l{3, 3};
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void decay(Tensor &t) { t = t * 0.9; }
void use(Net &n) { decay(n.w); }
} // namespace helper_reference

namespace inplace_self {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  torch::NoGradGuard g;
  n.w = n.w.mul_(0.9).add_(1);
  n.w = n.w.set_requires_grad(false);
}
} // namespace inplace_self

namespace subclass {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
struct O : Net {
  O() { l = nn::Linear(3, 10); }
};
} // namespace subclass

namespace two_assignments {
struct Net : Module {
  nn::Linear l{3, 3};
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void a(Net &n) { n.w = n.w * 2; }
void b(Net &n) { n.w = n.w + 1; }
} // namespace two_assignments

namespace accessor_loop {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  for (auto &p : n.parameters())
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
    p = p * 0.5;
}
} // namespace accessor_loop

namespace accessor_key {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
// CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
void use(Net &n, Tensor t) { n.named_parameters()["w"] = t; }
} // namespace accessor_key

namespace list_index {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::ModuleList l;
  Net() {
    l->push_back(nn::Linear(3, 3));
    register_module("l", l);
  }
  void swap() { l[0] = nn::Linear(3, 1).ptr(); }
};
} // namespace list_index

namespace sequential_replace {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Sequential l{nn::Linear(3, 3)};
  Net() { register_module("l", l); }
  void swap() { l->replace_module("0", nn::Linear(3, 1)); }
  Tensor forward(Tensor x) { return l->forward(x); }
};
} // namespace sequential_replace

namespace vector_element {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Layers v;
  Net() {
    for (int i = 0; i < 2; ++i)
      v.push_back(register_module(std::to_string(i), nn::Linear(3, 3)));
  }
  void swap() { v.back() = nn::Linear(3, 1); }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace vector_element

namespace register_empty_then_assign {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Sequential s;
  Net() {
    register_module("s", s);
    s = nn::Sequential(nn::Linear(3, 3));
  }
  Tensor forward(Tensor x) { return s->forward(x); }
};
} // namespace register_empty_then_assign

namespace before_registration {
struct Net : Module {
  Tensor w;
  void build() {
    w = torch::randn({3});
    w = w / w.norm();
  }
  Net() {
    build();
    register_parameter("w", w);
  }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace before_registration

namespace exclusive_branches {
struct Net : Module {
  Tensor b;
  Net(bool k) {
    if (k) {
      b = register_parameter("b", torch::zeros({3}));
    } else {
      b = Tensor();
    }
  }
  Tensor forward(Tensor x) { return b.defined() ? x + b : x; }
};
} // namespace exclusive_branches

namespace weight_norm {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor g, v;
  Net() {
    register_module("l", l);
    g = register_parameter("g", torch::ones({3}));
    v = register_parameter("v", torch::randn({3, 3}));
  }
  Tensor calc() {
    auto n = v.norm();
    return g * v / n;
  }
  void update() { l->weight = calc(); }
  Tensor forward(Tensor x) {
    update();
    return l(x);
  }
};
} // namespace weight_norm

namespace forward_from_itself {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Linear l{3, 3};
  Net() { register_module("l", l); }
  Tensor forward(Tensor x) {
    l->weight = l->weight.clamp(-1, 1);
    return l(x);
  }
};
} // namespace forward_from_itself

namespace derived_linear {
struct Net : nn::LinearImpl {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Net() : nn::LinearImpl(3, 3) { weight = torch::eye(3); }
};
} // namespace derived_linear

namespace std_swap {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() { w = register_buffer("w", torch::zeros({3})); }
  void set(Tensor t) { std::swap(w, t); }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace std_swap

namespace tie_case {
struct Net : Module {
  // CHECK: :[[@LINE+2]]:{{.*}}[torch-module-stale-member]
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor h, c;
  nn::LSTMCell l{3, 3};
  Net() {
    register_module("l", l);
    h = register_buffer("h", torch::zeros({1, 3}));
    c = register_buffer("c", torch::zeros({1, 3}));
  }
  Tensor forward(Tensor x) {
    std::tie(h, c) = l(x, std::make_tuple(h, c));
    return h;
  }
};
} // namespace tie_case

namespace template_case {
template <int D> struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() { w = register_buffer("w", torch::zeros({D})); }
  Tensor forward(Tensor x) {
    w = 0.9 * w + x;
    return w;
  }
};
void use() {
  std::make_shared<Net<1>>()->forward(torch::ones({1}));
  std::make_shared<Net<2>>()->forward(torch::ones({2}));
}
} // namespace template_case

namespace template_never {
template <int D> struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() { w = register_buffer("w", torch::zeros({D})); }
  Tensor forward(Tensor x) {
    w = 0.9 * w + x;
    return w;
  }
};
} // namespace template_never

namespace apply_lambda {
void use(Module &n) {
  n.apply([](Module &m) {
    if (auto *l = m.as<nn::Linear>())
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
      l->weight = torch::randn({3, 3});
  });
}
} // namespace apply_lambda

namespace index_assignment {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n) {
  torch::NoGradGuard g;
  n.w[0] = 1;
  n.w.slice(0, 0, 1) = torch::ones({1});
  n.w.mutable_grad() = torch::ones({3});
}
} // namespace index_assignment

namespace repointed_alias {
struct Net : Module {
  nn::Linear a{3, 3}, b{3, 3}, cur{nullptr};
  Net() {
    register_module("a", a);
    register_module("b", b);
    cur = a;
  }
  void pick(bool k) { cur = k ? a : b; }
  Tensor forward(Tensor x) { return cur(x); }
};
} // namespace repointed_alias

namespace replace_wrong_name {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  nn::Linear a{3, 3}, b{3, 3};
  Net() {
    register_module("a", a);
    register_module("b", b);
  }
  void f() {
    a = nn::Linear(3, 1);
    b = replace_module("b", nn::Linear(1, 1));
  }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace replace_wrong_name

namespace assign_then_helper_replaces {
struct Net : Module {
  nn::Linear a{3, 3};
  Net() { register_module("a", a); }
  void sync() { replace_module("a", a); }
  void f() {
    a = nn::Linear(3, 1);
    sync();
  }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace assign_then_helper_replaces

namespace assign_then_unseen {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void resync(Module &);
void use(Net &n) {
  n.l = nn::Linear(3, 1);
  resync(n);
}
} // namespace assign_then_unseen

namespace cloneable_reset {
struct Net : nn::Cloneable<Net> {
  nn::Linear a{nullptr};
  Tensor w;
  Net() { reset(); }
  void reset() override {
    a = nn::Linear(3, 3);
    w = torch::ones({3});
    register_module("a", a);
    register_buffer("w", w);
  }
  Tensor forward(Tensor x) { return a(x) * w; }
};
} // namespace cloneable_reset

} // namespace rebinding
