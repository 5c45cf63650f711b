// Tensor members: each namespace is one case, and is correct unless marked.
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

namespace tensors {

namespace nn = torch::nn;
using torch::Tensor;
using torch::nn::Module;
using Layers = std::vector<nn::Linear>;

namespace alias_optional {
using Opt = std::optional<Tensor>;
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Opt bias;
  Net(bool b) {
    if (b)
      bias.emplace(torch::randn({4}));
  }
  Tensor forward(Tensor x) { return bias ? x + *bias : x; }
};
} // namespace alias_optional

namespace optional_registered {
struct Net : Module {
  std::optional<Tensor> bias;
  Net(bool b) {
    if (b)
      bias.emplace(torch::randn({4}));
    if (bias.has_value())
      register_parameter("b", bias.value());
  }
  Tensor forward(Tensor x) { return bias ? x + *bias : x; }
};
} // namespace optional_registered

namespace tie_case {
std::tuple<Tensor, Tensor> rope() {
  return {torch::ones({4}).cos(), torch::ones({4}).sin()};
}
struct Net : Module {
  // CHECK: :[[@LINE+2]]:{{.*}}[torch-module-unregistered-tensor]
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor c, s;
  Net() { std::tie(c, s) = rope(); }
  Tensor forward(Tensor x) { return x * c + s; }
};
} // namespace tie_case

namespace bindings_registered {
std::pair<Tensor, Tensor> rope() {
  return {torch::ones({4}).cos(), torch::ones({4}).sin()};
}
struct Net : Module {
  Tensor c, s;
  Net() {
    auto [a, b] = rope();
    c = a;
    s = b;
    register_buffer("c", a);
    register_buffer("s", b);
  }
  Tensor forward(Tensor x) { return x * c + s; }
};
} // namespace bindings_registered

namespace out_param {
void init(Tensor &t, int n) { t = torch::randn({n}); }
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() { init(w, 3); }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace out_param

namespace out_pointer {
void init(Tensor *t, int n) { *t = torch::randn({n}); }
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() { init(&w, 3); }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace out_pointer

namespace helper_one_of_two {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor a, b;
  Tensor make() { return torch::randn({3}); }
  Net() {
    a = register_parameter("a", make());
    b = make();
  }
  Tensor forward(Tensor x) { return x * a + b; }
};
} // namespace helper_one_of_two

namespace identity_helper_one_of_two {
Tensor xavier(Tensor t) {
  nn::init::xavier_uniform_(t);
  return t;
}
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor a, b;
  Net() {
    a = xavier(torch::empty({3, 3}));
    b = xavier(torch::empty({3, 3}));
    register_parameter("a", a);
  }
  Tensor forward(Tensor x) { return x * a + b; }
};
} // namespace identity_helper_one_of_two

namespace moved_into_registry {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() {
    w = torch::randn({3});
    register_parameter("w", std::move(w));
  }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace moved_into_registry

namespace result_converted {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() { w = register_parameter("w", torch::randn({3})).to(torch::kDouble); }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace result_converted

namespace inplace_chain {
struct Net : Module {
  Tensor w, v;
  Net() {
    w = register_buffer("w", torch::empty({3})).normal_().mul_(2);
    v = torch::randn({3});
    register_parameter("v", v.set_requires_grad(true));
  }
  Tensor forward(Tensor x) { return x * w + v; }
};
} // namespace inplace_chain

namespace init_returns_same {
struct Net : Module {
  Tensor w;
  Net() {
    w = torch::empty({3, 3});
    register_parameter("w", nn::init::xavier_uniform_(w));
  }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace init_returns_same

namespace local_reused {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor a, b;
  Net() {
    auto t = torch::randn({3});
    a = register_parameter("a", t);
    t = torch::randn({3});
    b = t;
  }
  Tensor forward(Tensor x) { return x * a + b; }
};
} // namespace local_reused

namespace delegating {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() : Net(3) {}
  Net(int n) : w(torch::randn({n})) {}
  Net(int n, int m) : w(torch::randn({n, m})) {}
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace delegating

namespace delegating_registered {
struct Net : Module {
  Tensor w;
  Net() : Net(torch::randn({3})) { register_parameter("w", w); }
  Tensor forward(Tensor x) { return x * w; }

private:
  Net(Tensor t) : w(std::move(t)) {}
};
} // namespace delegating_registered

namespace template_never {
template <int D> struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() { w = torch::randn({D}); }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace template_never

namespace template_twice {
template <class F> struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() { w = torch::randn({3}, torch::dtype<F>()); }
  Tensor forward(Tensor x) { return x * w; }
};
void use() {
  auto a = std::make_shared<Net<float>>();
  auto b = std::make_shared<Net<double>>();
}
} // namespace template_twice

namespace template_dependent_base {
template <class D> struct Net : nn::Cloneable<Net<D>> {
  Tensor w;
  Net() { reset(); }
  void reset() override {
    w = this->register_parameter("w", torch::randn({D::n}));
  }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace template_dependent_base

namespace pointer_table {
struct Net : Module {
  Tensor a = torch::randn({3}), b = torch::randn({3});
  Net() {
    for (auto &[n, p] :
         std::vector<std::pair<std::string, Tensor *>>{{"a", &a}, {"b", &b}})
      register_parameter(n, *p);
  }
  Tensor forward(Tensor x) { return x * a + b; }
};
} // namespace pointer_table

namespace init_list_misses_one {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor a = torch::randn({3}), b = torch::randn({3}), c = torch::randn({3});
  Net() {
    int i = 0;
    for (auto &t : {a, b})
      register_parameter(std::to_string(i++), t);
  }
  Tensor forward(Tensor x) { return x * a + b + c; }
};
} // namespace init_list_misses_one

namespace from_named_parameters {
struct Net : Module {
  nn::LSTM l{nullptr};
  Tensor w, v;
  Net() {
    l = register_module("l", nn::LSTM(3, 3));
    w = l->named_parameters()["weight_ih_l0"];
    v = l->parameters().front();
  }
  Tensor forward(Tensor x) { return x * w + v; }
};
} // namespace from_named_parameters

namespace clone_of_child {
struct Net : Module {
  nn::Linear l{nullptr};
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor w;
  Net() {
    l = register_module("l", nn::Linear(3, 3));
    w = l->weight.detach().clone();
  }
  Tensor forward(Tensor x) { return l(x) + x.mm(w); }
};
} // namespace clone_of_child

namespace undefined {
struct Net : Module {
  Tensor a{}, b = Tensor(), c;
  std::optional<Tensor> d = std::nullopt;
  Net() : c() { c = torch::Tensor{}; }
  Tensor forward(Tensor x) {
    a = x;
    return torch::linear(x, x, b);
  }
};
} // namespace undefined

namespace manual_device {
struct Net : Module {
  Tensor p;
  Net(torch::Device d) {
    auto o = torch::TensorOptions().device(d);
    p = torch::arange(8, o).unsqueeze(0);
  }
  Tensor forward(Tensor x) { return x + p; }
};
} // namespace manual_device

namespace manual_each_use {
struct Net : Module {
  Tensor p = torch::arange(8);
  Tensor forward(Tensor x) {
    return x + p.slice(0, 0, x.size(0)).to(x.device());
  }
};
} // namespace manual_each_use

namespace manual_one_use_only {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p = torch::arange(8);
  Tensor forward(Tensor x) { return x + p.to(x.device()); }
  Tensor back(Tensor x) { return x - p; }
};
} // namespace manual_one_use_only

namespace random_moved {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p = torch::randn({8}) * 0.02;
  Tensor forward(Tensor x) { return x + p.to(x.device()); }
};
} // namespace random_moved

namespace random_inplace_moved {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p = torch::empty({8, 8});
  Net() { nn::init::xavier_uniform_(p); }
  Tensor forward(Tensor x) { return x + p.to(x.device()); }
};
} // namespace random_inplace_moved

namespace scalars {
struct Net : Module {
  Tensor p = torch::linspace(0, 1, 8);
  Tensor forward(Tensor x, int t) { return x * p[t].item<float>() / p.size(0); }
};
} // namespace scalars

namespace own_to {
struct Net : Module {
  Tensor p = torch::arange(8);
  void to(torch::Device d, bool nb = false) override {
    Module::to(d, nb);
    p = p.to(d);
  }
  Tensor forward(Tensor x) { return x + p; }
};
} // namespace own_to

namespace grad_from_outside {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p;
  Tensor forward(Tensor x) { return x + p; }
};
void use() {
  auto n = std::make_shared<Net>();
  n->p = torch::randn({3}, torch::requires_grad());
}
} // namespace grad_from_outside

namespace fake_register {
struct Reg {
  Tensor register_buffer(std::string, Tensor t) { return t; }
};
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p;
  Net() {
    Reg r;
    p = r.register_buffer("p", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return x + p; }
};
} // namespace fake_register

namespace unseen_unrelated {
int config(const char *);
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p;
  Net() { p = torch::randn({config("n")}); }
  Tensor forward(Tensor x) { return x + p; }
  void dump();
};
} // namespace unseen_unrelated

namespace unique_ptr {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  std::unique_ptr<Tensor> p;
  Net() : p(std::make_unique<Tensor>(torch::randn({3}))) {}
  Tensor forward(Tensor x) { return x + *p; }
};
} // namespace unique_ptr

namespace parameter_dict {
struct Net : Module {
  Tensor a;
  nn::ParameterDict d;
  Net() {
    a = torch::randn({3}, torch::requires_grad());
    d->insert("a", a);
    register_module("d", d);
  }
  Tensor forward(Tensor x) { return x + a; }
};
} // namespace parameter_dict

namespace chained_assignment {
struct Net : Module {
  Tensor a, b, c;
  Net() {
    a = b = register_parameter("a", torch::randn({3}));
    register_buffer("c", c = torch::ones({3}));
  }
  Tensor forward(Tensor x) { return x + a + b + c; }
};
} // namespace chained_assignment

} // namespace tensors
