// Macros, callbacks and constants handled by hand: each namespace is one case, and is correct unless marked.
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

namespace idioms {

namespace nn = torch::nn;
using torch::Tensor;
using torch::nn::Module;
using Layers = std::vector<nn::Linear>;

namespace macro_case {
#define REG(m) register_module(#m, m)
struct Net : Module {
  nn::Linear a{3, 3};
  Net() { REG(a); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace macro_case

namespace macro_member {
#define LAYER(n) nn::Linear n{3, 3}
struct Net : Module {
  LAYER(a);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  LAYER(b);
  Net() { register_module("a", a); }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace macro_member

namespace pairs_both_registered {
struct Net : Module {
  std::vector<std::pair<nn::Linear, nn::Dropout>> v;
  Net() {
    v.emplace_back(nn::Linear(3, 3), nn::Dropout(0.1));
    int i = 0;
    for (auto &[l, d] : v) {
      register_module(std::to_string(i++), l);
      register_module(std::to_string(i++), d);
    }
  }
};
} // namespace pairs_both_registered

namespace pairs_none {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<std::pair<nn::Linear, nn::Dropout>> v;
  Net() { v.emplace_back(nn::Linear(3, 3), nn::Dropout(0.1)); }
};
} // namespace pairs_none

namespace struct_bindings_half {
struct B {
  nn::Linear a, b;
};
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<B> v;
  Net() {
    v.push_back({nn::Linear(3, 3), nn::Linear(3, 3)});
    int i = 0;
    for (auto &[a, b] : v)
      register_module(std::to_string(i++), a);
  }
};
} // namespace struct_bindings_half

namespace sized_user_holders {
struct BImpl : Module {
  nn::Linear l{3, 3};
  BImpl() { register_module("l", l); }
  Tensor forward(Tensor x) { return l(x); }
};
TORCH_MODULE(B);
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<B> v;
  Net(int n) : v(n) {}
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace sized_user_holders

namespace emplace_default {
struct BImpl : Module {
  nn::Linear l{3, 3};
  BImpl() { register_module("l", l); }
  Tensor forward(Tensor x) { return l(x); }
};
TORCH_MODULE(B);
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<B> v;
  Net(int n) {
    while (n--)
      v.emplace_back();
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace emplace_default

namespace array_of_default_structs {
struct B {
  nn::Linear l{3, 3};
};
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  B v[2];
  Tensor forward(Tensor x) { return v[0].l(x); }
};
} // namespace array_of_default_structs

namespace manual_index {
struct Net : Module {
  std::vector<Tensor> p;
  Net() {
    for (int i = 1; i < 3; ++i)
      p.push_back(torch::arange(i));
  }
  Tensor forward(Tensor x) { return x + p[0].to(x.device()); }
};
} // namespace manual_index

namespace manual_local_reference {
struct Net : Module {
  Tensor p = torch::arange(3);
  Tensor forward(Tensor x) {
    const auto &t = p;
    return x + t.to(x.device());
  }
};
} // namespace manual_local_reference

namespace manual_helper {
Tensor extract(const Tensor &a, const Tensor &t) {
  return a.to(t.device()).gather(0, t);
}
struct Net : Module {
  Tensor p = torch::arange(3);
  Tensor forward(Tensor t) { return extract(p, t); }
};
} // namespace manual_helper

namespace manual_type_as {
struct Net : Module {
  Tensor p = torch::arange(3);
  Tensor forward(Tensor x) { return x + p.type_as(x) + p.to(x.options()); }
};
} // namespace manual_type_as

namespace manual_accessor {
struct Net : Module {
  Tensor p = torch::ones({3});
  Tensor forward(Tensor x) {
    auto a = p.accessor<float, 1>();
    return x * a[0];
  }
};
} // namespace manual_accessor

namespace manual_derived_table {
struct Net : Module {
  Tensor b, a;
  Net() {
    b = torch::linspace(0, 1, 8);
    a = torch::cumprod(1 - b, 0);
  }
  Tensor forward(Tensor x, int t) {
    return x * b[t].item<float>() * a[t].item<float>();
  }
};
} // namespace manual_derived_table

namespace manual_config_device {
struct Cfg {
  torch::Device device;
  int n;
};
struct Net : Module {
  Tensor p;
  Net(const Cfg &c) { p = torch::arange(c.n).to(c.device); }
  Tensor forward(Tensor x) { return x + p; }
};
} // namespace manual_config_device

namespace fixed_device {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p;
  Net() { p = torch::arange(3).to(torch::kCUDA); }
  Tensor forward(Tensor x) { return x + p; }
};
} // namespace fixed_device

namespace dtype_only {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor p = torch::arange(3);
  Tensor forward(Tensor x) { return x + p.to(torch::kFloat); }
};
} // namespace dtype_only

namespace trainable_updated {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-tensor]
  Tensor h = torch::zeros({3}, torch::requires_grad());
  void step() { h = (h - h.grad()).detach().requires_grad_(); }
  Tensor forward(Tensor x) { return x + h; }
};
} // namespace trainable_updated

namespace requires_grad_false {
struct Net : Module {
  Tensor h;
  Tensor forward(Tensor x) {
    h = torch::zeros({3}, torch::requires_grad(false));
    h.set_requires_grad(false);
    return x + h;
  }
};
} // namespace requires_grad_false

namespace member_pointer_table {
struct Net : Module {
  Tensor a = torch::randn({3}), b = torch::randn({3});
  Net() {
    int i = 0;
    for (auto p : {&Net::a, &Net::b})
      register_parameter(std::to_string(i++), this->*p);
  }
  Tensor forward(Tensor x) { return x * a + b; }
};
} // namespace member_pointer_table

namespace local_std_function {
struct Net : Module {
  nn::Linear a{3, 3};
  Net() {
    std::function<void(nn::Linear)> f = [&](nn::Linear l) {
      register_module("a", l);
    };
    f(a);
  }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace local_std_function

namespace invoke_case {
struct Net : Module {
  nn::Linear a{3, 3};
  void reg(nn::Linear l) { register_module("a", l); }
  Net() { std::invoke(&Net::reg, this, a); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace invoke_case

namespace builder_object {
struct Reg {
  Module &m;
  template <class T> Reg &operator()(const char *n, T &t) {
    m.register_module(n, t);
    return *this;
  }
};
struct Net : Module {
  nn::Linear a{3, 3}, b{3, 3};
  Net() { Reg{*this}("a", a)("b", b); }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace builder_object

namespace variant_visit {
struct Net : Module {
  nn::Linear a{3, 3};
  Net() {
    std::variant<nn::Linear, nn::Conv1d> v = a;
    std::visit([&](auto &m) { register_module("a", m); }, v);
  }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace variant_visit

namespace parent_registers_grandchild {
struct B : Module {
  nn::Linear a{3, 3};
  Tensor forward(Tensor x) { return a(x); }
};
struct Net : Module {
  std::shared_ptr<B> b = std::make_shared<B>();
  Net() { register_module("a", b->a); }
  Tensor forward(Tensor x) { return b->forward(x); }
};
} // namespace parent_registers_grandchild

namespace child_holds_argument {
struct B : Module {
  nn::Linear a;
  B(nn::Linear l) : a(register_module("a", l)) {}
};
struct Net : Module {
  nn::Linear a{3, 3};
  Net() { register_module("b", std::make_shared<B>(a)); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace child_holds_argument

namespace stateless_norm {
struct Net : Module {
  nn::LayerNorm a{nn::LayerNormOptions({3}).elementwise_affine(false)};
  nn::LocalResponseNorm r{2};
  nn::InstanceNorm2d i{3};
  Tensor forward(Tensor x) { return i(r(a(x))); }
};
} // namespace stateless_norm

namespace prelu_rrelu {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::PReLU a;
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::RReLU r;
  Tensor forward(Tensor x) { return r(a(x)); }
};
} // namespace prelu_rrelu

namespace unseen_one_member {
void setup(nn::Linear &);
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3}, b{3, 3};
  Net() {
    register_module("a", a);
    setup(a);
  }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace unseen_one_member

namespace stale_converted_twice {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() { w = register_buffer("w", torch::ones({3})); }
  void to(torch::Device d, bool b = false) override {
    Module::to(d, b);
    w = w.to(d);
  }
  Tensor forward(Tensor x) { return x * w; }
};
} // namespace stale_converted_twice

namespace stale_exchange {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-stale-member]
  Tensor w;
  Net() { w = register_buffer("w", torch::ones({3})); }
  Tensor forward(Tensor x) { return x - std::exchange(w, x.detach()); }
};
} // namespace stale_exchange

namespace stale_save_restore_set_data {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
void use(Net &n, Tensor t) {
  for (auto &p : n.parameters()) {
    p.set_data(t);
    p.data() = t;
    p -= t;
  }
  for (auto p : n.parameters()) {
    p = p.flatten();
    std::cout << p;
  }
}
} // namespace stale_save_restore_set_data

namespace stale_copy_of_vector {
struct Net : Module {
  nn::Linear l{3, 3};
  Tensor w;
  Net() {
    register_module("l", l);
    w = register_parameter("w", torch::ones({3}));
  }
  Tensor forward(Tensor x) { return l(x) * w; }
};
Tensor flat(Net &n) {
  auto ps = n.parameters();
  for (auto &p : ps)
    p = p.flatten();
  return torch::cat(ps);
}
} // namespace stale_copy_of_vector

namespace table_is_looked_at_from_outside {
struct Positions : torch::nn::Module {
  torch::Tensor table = torch::ones({4});
  torch::Tensor forward(torch::Tensor x) { return x + table.to(x.device()); }
};
inline void plot(Positions &model, torch::Tensor scale) {
  std::cout << model.table * scale;
}
} // namespace table_is_looked_at_from_outside

} // namespace idioms
