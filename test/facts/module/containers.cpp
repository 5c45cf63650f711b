// Collections and structs of modules or tensors: each namespace is one case, and is correct unless marked.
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

namespace containers {

namespace nn = torch::nn;
using torch::Tensor;
using torch::nn::Module;
using Layers = std::vector<nn::Linear>;

namespace generate_case {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v;
  Net() {
    std::generate_n(std::back_inserter(v), 3, [] { return nn::Linear(3, 3); });
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace generate_case

namespace generate_registered {
struct Net : Module {
  Layers v;
  Net() {
    int i = 0;
    std::generate_n(std::back_inserter(v), 3, [&] {
      return register_module(std::to_string(i++), nn::Linear(3, 3));
    });
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace generate_registered

namespace transform_case {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v;
  Net(std::vector<int> d) {
    std::transform(d.begin(), d.end(), std::back_inserter(v),
                   [](int n) { return nn::Linear(n, n); });
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace transform_case

namespace for_each {
struct Net : Module {
  Layers v{nn::Linear(3, 3), nn::Linear(3, 3)};
  Net() {
    int i = 0;
    std::ranges::for_each(
        v, [&](auto &l) { register_module(std::to_string(i++), l); });
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace for_each

namespace for_each_only_init {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v{nn::Linear(3, 3), nn::Linear(3, 3)};
  Net() {
    std::for_each(v.begin(), v.end(),
                  [&](auto &l) { nn::init::zeros_(l->bias); });
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace for_each_only_init

namespace emplace_result {
struct Net : Module {
  Layers v;
  Net() {
    for (int i = 0; i < 3; ++i)
      register_module(std::to_string(i), v.emplace_back(3, 3));
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace emplace_result

namespace iterators {
struct Net : Module {
  std::list<nn::Linear> v;
  Net() {
    v.emplace_front(3, 3);
    int i = 0;
    for (auto it = v.rbegin(); it != v.rend(); ++it)
      register_module(std::to_string(i++), *it);
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace iterators

namespace twins {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v;
  Net() {
    for (int i = 0; i < 3; ++i) {
      v.push_back(nn::Linear(3, 3));
      register_module(std::to_string(i), nn::Linear(3, 3));
    }
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace twins

namespace last_forgotten {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v;
  Net() {
    for (int i = 0; i < 3; ++i)
      v.push_back(register_module(std::to_string(i), nn::Linear(3, 3)));
    v.push_back(nn::Linear(3, 1));
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace last_forgotten

namespace nested {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<Layers> v;
  Net() {
    for (int i = 0; i < 3; ++i) {
      Layers row;
      row.emplace_back(3, 3);
      v.push_back(std::move(row));
    }
  }
  Tensor forward(Tensor x) { return v[0][0](x); }
};
} // namespace nested

namespace nested_map_registered {
struct Net : Module {
  std::unordered_map<std::string, std::deque<nn::Linear>> v;
  Net() {
    v["a"].emplace_back(3, 3);
    for (auto &[k, r] : v)
      for (size_t i = 0; i < r.size(); ++i)
        register_module(k + std::to_string(i), r.at(i));
  }
  Tensor forward(Tensor x) { return v["a"][0](x); }
};
} // namespace nested_map_registered

namespace map_try_emplace {
struct Net : Module {
  std::map<std::string, nn::Linear> v;
  Net() {
    auto [it, fresh] = v.try_emplace("a", 3, 3);
    register_module(it->first, it->second);
  }
  Tensor forward(Tensor x) { return v.at("a")(x); }
};
} // namespace map_try_emplace

namespace map_insert {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::map<std::string, nn::Linear> v;
  Net() { v.insert({"a", nn::Linear(3, 3)}); }
  Tensor forward(Tensor x) { return v.at("a")(x); }
};
} // namespace map_insert

namespace c_array {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Tensor w[2][2];
  Net() {
    for (auto &r : w)
      for (auto &t : r)
        t = torch::randn({3});
  }
  Tensor forward(Tensor x) { return x * w[0][1]; }
};
} // namespace c_array

namespace c_array_registered {
struct Net : Module {
  nn::Linear v[2] = {nullptr, nullptr};
  Net() {
    int i = 0;
    for (auto &l : v)
      l = register_module(std::to_string(i++), nn::Linear(3, 3));
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace c_array_registered

namespace struct_half {
struct B {
  nn::Linear l;
  nn::LayerNorm n;
};
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<B> v;
  Net() {
    for (int i = 0; i < 2; ++i) {
      v.push_back({nn::Linear(3, 3), nn::LayerNorm(nn::LayerNormOptions({3}))});
      register_module(std::to_string(i), v.back().l);
    }
  }
  Tensor forward(Tensor x) {
    for (auto &b : v)
      x = b.n(b.l(x));
    return x;
  }
};
} // namespace struct_half

namespace struct_self_registers {
struct B {
  nn::Linear l;
  nn::ReLU r;
  Tensor cache;
  B(Module &m, std::string n) : l(m.register_module(n, nn::Linear(3, 3))) {}
};
struct Net : Module {
  std::vector<B> v;
  Net() {
    for (int i = 0; i < 2; ++i)
      v.emplace_back(*this, std::to_string(i));
  }
  Tensor forward(Tensor x) {
    for (auto &b : v)
      b.cache = x = b.r(b.l(x));
    return x;
  }
};
} // namespace struct_self_registers

namespace struct_constructor {
struct B {
  nn::Linear l;
  B(int n) : l(n, n) {}
};
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<B> v;
  Net() { v.emplace_back(3); }
  Tensor forward(Tensor x) { return v[0].l(x); }
};
} // namespace struct_constructor

namespace struct_resize {
struct B {
  nn::Linear l{3, 3};
};
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<B> v;
  Net() { v.resize(3); }
  Tensor forward(Tensor x) { return v[0].l(x); }
};
} // namespace struct_resize

namespace pairs_half {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<std::pair<nn::Linear, nn::Dropout>> v;
  Net() {
    v.emplace_back(nn::Linear(3, 3), nn::Dropout(0.1));
    int i = 0;
    for (auto &[l, d] : v)
      register_module(std::to_string(i++), l);
  }
  Tensor forward(Tensor x) {
    for (auto &[l, d] : v)
      x = d(l(x));
    return x;
  }
};
} // namespace pairs_half

namespace sized_cache {
struct Net : Module {
  std::vector<Tensor> k, v;
  std::array<Tensor, 2> a{};
  Net(int n) : k(n) {
    v.assign(n, Tensor());
    a.fill(Tensor{});
  }
  Tensor forward(Tensor x) {
    k[0] = x;
    v[0] = x;
    a[0] = x;
    return x;
  }
};
} // namespace sized_cache

namespace array_default_dropout {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::array<nn::Dropout, 2> v;
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace array_default_dropout

namespace any_mixed {
struct Net : Module {
  std::vector<nn::AnyModule> v;
  Net() {
    nn::Linear l(3, 3);
    register_module("l", l);
    v.emplace_back(l);
    v.emplace_back(nn::ReLU());
  }
  Tensor forward(Tensor x) {
    for (auto &m : v)
      x = m.forward(x);
    return x;
  }
};
} // namespace any_mixed

namespace insert_range {
struct Net : Module {
  Layers v;
  Net() {
    Layers t;
    for (int i = 0; i < 2; ++i)
      t.push_back(register_module(std::to_string(i), nn::Linear(3, 3)));
    v.insert(v.end(), t.begin(), t.end());
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace insert_range

namespace swap_case {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v;
  Net() {
    Layers t;
    t.emplace_back(3, 3);
    v.swap(t);
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace swap_case

namespace parameters_of_child {
struct Net : Module {
  nn::Linear l{3, 3};
  std::vector<Tensor> p, q;
  Net() {
    register_module("l", l);
    p = l->parameters();
    for (auto &i : named_parameters())
      q.push_back(i.value());
  }
  Tensor forward(Tensor x) { return l(x) + p[0] + q[0]; }
};
} // namespace parameters_of_child

namespace ema_shadow {
struct Net : Module {
  nn::Linear l{3, 3};
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  std::vector<Tensor> p;
  Net() {
    register_module("l", l);
    for (auto &t : parameters())
      p.push_back(t.detach().clone());
  }
  Tensor forward(Tensor x) { return l(x) + p[0]; }
};
} // namespace ema_shadow

namespace manual {
struct Net : Module {
  std::vector<Tensor> p;
  Net() {
    for (int i = 1; i < 3; ++i)
      p.push_back(torch::arange(i));
  }
  Tensor forward(Tensor x) {
    for (auto &t : p)
      x = x + t.to(x.device());
    return x;
  }
};
} // namespace manual

namespace template_never {
template <int K> struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-container]
  Layers v;
  Net() {
    for (int i = 0; i < K; ++i)
      v.push_back(nn::Linear(K, K));
  }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace template_never

namespace span_helper {
void reg(Module &m, std::span<nn::Linear> s) {
  int i = 0;
  for (auto &l : s)
    m.register_module(std::to_string(i++), l);
}
struct Net : Module {
  Layers v{nn::Linear(3, 3)};
  Net() { reg(*this, v); }
  Tensor forward(Tensor x) {
    for (auto &l : v)
      x = l(x);
    return x;
  }
};
} // namespace span_helper

} // namespace containers
