// Module members: each namespace is one case, and is correct unless marked.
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

namespace submodules {

namespace nn = torch::nn;
using torch::Tensor;
using torch::nn::Module;
using Layers = std::vector<nn::Linear>;

namespace any_case {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::AnyModule a;
  Net() : a(nn::Linear(3, 3)) {}
  Tensor forward(Tensor x) { return a.forward(x); }
};
} // namespace any_case

namespace any_stateless {
struct Net : Module {
  nn::AnyModule a;
  Net(bool g) {
    if (g)
      a = nn::AnyModule(nn::GELU());
    else
      a = nn::AnyModule(nn::ReLU());
  }
  Tensor forward(Tensor x) { return a.forward(x); }
};
} // namespace any_stateless

namespace any_ptr {
struct Net : Module {
  nn::AnyModule a;
  Net() : a(nn::Linear(3, 3)) { register_module("a", a.ptr()); }
  Tensor forward(Tensor x) { return a.forward(x); }
};
} // namespace any_ptr

namespace value_case {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::LinearImpl l{3, 3};
  Tensor forward(Tensor x) { return l.forward(x); }
};
} // namespace value_case

namespace value_aliasing_pointer {
struct Net : Module {
  nn::LinearImpl l{3, 3};
  Net() {
    register_module("l", std::shared_ptr<Module>(&l, [](Module *) {}));
  }
  Tensor forward(Tensor x) { return l.forward(x); }
};
} // namespace value_aliasing_pointer

namespace value_dropout_copied {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::DropoutImpl d{0.5};
  Net() { register_module("d", std::make_shared<nn::DropoutImpl>(d)); }
  Tensor forward(Tensor x) { return d.forward(x); }
};
} // namespace value_dropout_copied

namespace raw_new {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear *l;
  Net() { l = new nn::Linear(3, 3); }
  Tensor forward(Tensor x) { return (*l)(x); }
};
} // namespace raw_new

namespace unique_reset {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  std::unique_ptr<nn::LinearImpl> l;
  Net() { l.reset(new nn::LinearImpl(3, 3)); }
  Tensor forward(Tensor x) { return l->forward(x); }
};
} // namespace unique_reset

namespace default_constructed {
struct BImpl : Module {
  nn::Linear l{3, 3};
  BImpl() { register_module("l", l); }
  Tensor forward(Tensor x) { return l(x); }
};
TORCH_MODULE(B);
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  B b;
  Tensor forward(Tensor x) { return b(x); }
};
} // namespace default_constructed

namespace default_dropout {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Dropout d;
  Tensor forward(Tensor x) { return d(x); }
};
} // namespace default_dropout

namespace user_mode {
struct BImpl : Module {
  Tensor forward(Tensor x) {
    return is_training() ? x + torch::randn_like(x) : x;
  }
};
TORCH_MODULE(B);
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  B b;
  Tensor forward(Tensor x) { return b(x); }
};
} // namespace user_mode

namespace user_stateless_nested {
struct BImpl : Module {
  nn::ReLU r;
  BImpl() { register_module("r", r); }
  Tensor forward(Tensor x) { return r(x); }
};
TORCH_MODULE(B);
struct Net : Module {
  B b;
  Tensor forward(Tensor x) { return b(x); }
};
} // namespace user_stateless_nested

namespace sequential_stateless {
struct Net : Module {
  nn::Sequential s;
  Net() {
    s->push_back(nn::ReLU());
    s->push_back(nn::MaxPool2d(2));
    s->push_back(nn::Functional(torch::tanh));
  }
  Tensor forward(Tensor x) { return s->forward(x); }
};
} // namespace sequential_stateless

namespace sequential_dropout_left {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Sequential s;
  Net() {
    s = nn::Sequential(register_module("l", nn::Linear(3, 3)),
                       nn::Dropout(0.1));
  }
  Tensor forward(Tensor x) { return s->forward(x); }
};
} // namespace sequential_dropout_left

namespace sequential_children_loop {
struct Net : Module {
  nn::Sequential s{nn::Linear(3, 3), nn::Dropout(0.1)};
  Net() {
    for (auto &c : s->named_children())
      register_module(c.key(), c.value());
  }
  Tensor forward(Tensor x) { return s->forward(x); }
};
} // namespace sequential_children_loop

namespace sequential_extend {
struct Net : Module {
  nn::Sequential s{nn::Linear(3, 3)}, all;
  Net() {
    all->extend(*s);
    register_module("all", all);
  }
  Tensor forward(Tensor x) { return s->forward(x); }
};
} // namespace sequential_extend

namespace factory_one_of_two {
nn::Sequential mlp(int n) {
  nn::Sequential s;
  s->push_back(nn::Linear(n, n));
  return s;
}
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Sequential a = mlp(3), b = mlp(3);
  Net() { register_module("a", a); }
  Tensor forward(Tensor x) { return b->forward(a->forward(x)); }
};
} // namespace factory_one_of_two

namespace copy_paste {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3}, b{3, 3};
  Net() {
    register_module("a", a);
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-double-registration]
    register_module("b", a);
  }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace copy_paste

namespace shadowed {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3};
  Net() { auto a = register_module("a", nn::Linear(3, 3)); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace shadowed

namespace fold {
struct Net : Module {
  nn::Linear a{3, 3};
  nn::Dropout b;
  template <class... T> void reg(T &&...m) {
    int i = 0;
    (register_module(std::to_string(i++), std::forward<T>(m)), ...);
  }
  Net() { reg(a, b); }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace fold

namespace generic_lambda_misses_one {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3}, c{3, 3};
  nn::Dropout b;
  Net() {
    auto reg = [this](const char *n, auto &m) { this->register_module(n, m); };
    reg("a", a);
    reg("b", b);
  }
  Tensor forward(Tensor x) { return c(b(a(x))); }
};
} // namespace generic_lambda_misses_one

namespace apply_tie {
struct Net : Module {
  nn::Linear a{3, 3};
  nn::Dropout b;
  Net() {
    int i = 0;
    std::apply(
        [&](auto &...m) { (register_module(std::to_string(i++), m), ...); },
        std::tie(a, b));
  }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace apply_tie

namespace member_pointer {
struct Net : Module {
  nn::Linear a{3, 3}, b{3, 3};
  void reg(const char *n, nn::Linear Net::*p) { register_module(n, this->*p); }
  Net() {
    reg("a", &Net::a);
    reg("b", &Net::b);
  }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace member_pointer

namespace crtp {
template <class D> struct Base : Module {
  void init() {
    static_cast<D *>(this)->each(
        [this](const char *n, auto &m) { register_module(n, m); });
  }
};
struct Net : Base<Net> {
  nn::Linear a{3, 3};
  template <class F> void each(F f) { f("a", a); }
  Net() { init(); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace crtp

namespace crtp_misses_one {
template <class D> struct Base : Module {
  void init() {
    static_cast<D *>(this)->each(
        [this](const char *n, auto &m) { register_module(n, m); });
  }
};
struct Net : Base<Net> {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3}, b{3, 3};
  template <class F> void each(F f) { f("a", a); }
  Net() { init(); }
  Tensor forward(Tensor x) { return b(a(x)); }
};
} // namespace crtp_misses_one

namespace subclass_registers {
struct B : Module {
protected:
  nn::Linear a{3, 3};
};
struct Net : B {
  Net() { register_module("a", a); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace subclass_registers

namespace base_once {
struct B : Module {
protected:
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3};
};
struct Net : B {
  Tensor forward(Tensor x) { return a(x); }
};
struct O : B {
  Tensor forward(Tensor x) { return a(x) + x; }
};
} // namespace base_once

namespace subclass_fills {
struct B : Module {
protected:
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{nullptr};
};
struct Net : B {
  Net() { a = nn::Linear(3, 3); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace subclass_fills

namespace argument_registered_by_caller {
struct DImpl : Module {
  nn::Embedding e;
  DImpl(nn::Embedding e) : e(std::move(e)) {}
  Tensor forward(Tensor x) { return e(x); }
};
TORCH_MODULE(D);
struct Net : Module {
  nn::Embedding e{3, 3};
  D d{nullptr};
  Net() {
    register_module("e", e);
    d = register_module("d", D(e));
  }
  Tensor forward(Tensor x) { return d(x); }
};
} // namespace argument_registered_by_caller

namespace argument_not_registered {
struct DImpl : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Embedding e;
  DImpl(nn::Embedding e) : e(std::move(e)) {}
  Tensor forward(Tensor x) { return e(x); }
};
TORCH_MODULE(D);
struct Net : Module {
  D d{nullptr};
  Net() { d = register_module("d", D(nn::Embedding(3, 3))); }
  Tensor forward(Tensor x) { return d(x); }
};
} // namespace argument_not_registered

namespace template_holder {
template <class L> struct NImpl : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  L l;
  NImpl() : l(3, 3) {}
  Tensor forward(Tensor x) { return l(x); }
};
TORCH_MODULE_IMPL(Net, NImpl<nn::Linear>);
void use() {
  Net n;
  n(torch::ones({3}));
}
} // namespace template_holder

namespace template_stateful_second {
template <class L> struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  L l;
  Tensor forward(Tensor x) { return l(x); }
};
void use() {
  auto a = std::make_shared<Net<nn::ReLU>>();
  auto b = std::make_shared<Net<nn::Dropout>>();
}
} // namespace template_stateful_second

namespace function_callback {
struct Net : Module {
  nn::Linear a{3, 3};
  Net(std::function<void(Net &)> f) { f(*this); }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace function_callback

namespace pure_virtual {
struct Net : Module {
  nn::Linear a{nullptr};
  virtual void wire() = 0;
  void reset() {
    a = nn::Linear(3, 3);
    wire();
  }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace pure_virtual

namespace library_not_unknown {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3};
  Net() {
    std::cout << *this << a;
    apply([](Module &m) { m.eval(); });
    nn::init::zeros_(a->bias);
    to(torch::kDouble);
  }
  Tensor forward(Tensor x);
};
} // namespace library_not_unknown

namespace free_function_registers {
struct Net : Module {
  nn::Linear a{3, 3};
  Tensor forward(Tensor x) { return a(x); }
};
std::shared_ptr<Net> make() {
  auto n = std::make_shared<Net>();
  n->register_module("a", n->a);
  return n;
}
} // namespace free_function_registers

namespace from_child {
struct Net : Module {
  nn::ModuleList l;
  std::shared_ptr<nn::LinearImpl> a, b;
  Net() {
    l->push_back(nn::Linear(3, 3));
    register_module("l", l);
    a = l->ptr<nn::LinearImpl>(0);
    b = std::dynamic_pointer_cast<nn::LinearImpl>(l[0]);
  }
  Tensor forward(Tensor x) { return a->forward(b->forward(x)); }
};
} // namespace from_child

namespace clone_case {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3}, t{nullptr};
  Net() {
    register_module("a", a);
    t = std::dynamic_pointer_cast<nn::LinearImpl>(a->clone());
  }
  Tensor forward(Tensor x) { return a(x) + t(x); }
};
} // namespace clone_case

namespace module_dict {
struct Net : Module {
  nn::Linear a{3, 3}, b{3, 3};
  nn::ModuleDict d{nullptr};
  Net() {
    torch::OrderedDict<std::string, std::shared_ptr<Module>> o = {
        {"a", a.ptr()}, {"b", b.ptr()}};
    d = register_module("d", nn::ModuleDict(o));
  }
  Tensor forward(Tensor x) { return a(b(x)); }
};
} // namespace module_dict

namespace derived_sequential {
struct Net : nn::SequentialImpl {
  nn::Linear a{3, 3};
  Net() { push_back("a", a); }
};
} // namespace derived_sequential

namespace local_list_unregistered {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  nn::Linear a{3, 3};
  Net() {
    nn::ModuleList l;
    l->push_back(a);
  }
  Tensor forward(Tensor x) { return a(x); }
};
} // namespace local_list_unregistered

namespace base_pointer {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  std::shared_ptr<Module> a;
  Net() { a = std::make_shared<nn::LinearImpl>(3, 3); }
  Tensor forward(Tensor x) { return a->as<nn::Linear>()->forward(x); }
};
} // namespace base_pointer

namespace optional_emplace {
struct Net : Module {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-module-unregistered-submodule]
  std::optional<nn::Linear> a;
  Net(bool b) {
    if (b)
      a.emplace(3, 3);
  }
  Tensor forward(Tensor x) { return a ? (*a)(x) : x; }
};
} // namespace optional_emplace

namespace getter {
struct Net : Module {
  Net() { register_module("a", head()); }
  nn::Linear &head() { return a; }
  Tensor forward(Tensor x) { return a(x); }

private:
  nn::Linear a{3, 3};
};
} // namespace getter

namespace ternary_null {
struct Net : Module {
  nn::Linear a;
  Net(bool b) : a(b ? register_module("a", nn::Linear(3, 3)) : nullptr) {}
  Tensor forward(Tensor x) { return a ? a(x) : x; }
};
} // namespace ternary_null

} // namespace submodules
