// Stands in for pybind11 where Python's headers are missing. No check reads
// what a binding does, so one class takes any call.
#pragma once

#include <stdexcept>
#include <string>

#define PYBIND11_MODULE(NAME, VARIABLE, ...)                                   \
  static void pybind11_init_##NAME(::pybind11::module_ &VARIABLE)

#define NNTIDY_CALL(RESULT, NAME)                                              \
  template <class... Named, class... Arguments>                                \
  RESULT NAME(const Arguments &...)

namespace pybind11 {

struct object {
  template <class... Arguments> object(const Arguments &...);
  template <class Value> object &operator=(const Value &);
  template <class Key> object operator[](const Key &) const;
  template <class Value> Value cast() const;
  explicit operator bool() const;
  bool is_none() const;
  static object import(const char *name);
  size_t size() const;
  NNTIDY_CALL(object &, operator()) const;
  NNTIDY_CALL(object &, append) const;
  NNTIDY_CALL(object &, attr) const;
  NNTIDY_CALL(object &, def) const;
  NNTIDY_CALL(object &, def_property) const;
  NNTIDY_CALL(object &, def_property_readonly) const;
  NNTIDY_CALL(object &, def_readonly) const;
  NNTIDY_CALL(object &, def_readwrite) const;
  NNTIDY_CALL(object &, def_static) const;
  NNTIDY_CALL(object &, def_submodule) const;
  NNTIDY_CALL(object &, doc) const;
  NNTIDY_CALL(object &, export_values) const;
  NNTIDY_CALL(object &, noconvert) const;
  NNTIDY_CALL(object &, none) const;
  NNTIDY_CALL(object &, value) const;
};

#define NNTIDY_CLASS(NAME)                                                     \
  struct NAME : object {                                                       \
    using object::object;                                                      \
    using object::operator=;                                                   \
  }
NNTIDY_CLASS(arg);
NNTIDY_CLASS(args);
NNTIDY_CLASS(bool_);
NNTIDY_CLASS(bytes);
NNTIDY_CLASS(dict);
NNTIDY_CLASS(dynamic_attr);
NNTIDY_CLASS(float_);
NNTIDY_CLASS(function);
NNTIDY_CLASS(gil_scoped_acquire);
NNTIDY_CLASS(gil_scoped_release);
NNTIDY_CLASS(handle);
NNTIDY_CLASS(int_);
NNTIDY_CLASS(kw_only);
NNTIDY_CLASS(kwargs);
NNTIDY_CLASS(list);
NNTIDY_CLASS(module_);
NNTIDY_CLASS(module_local);
NNTIDY_CLASS(none);
NNTIDY_CLASS(scoped_interpreter);
NNTIDY_CLASS(str);
NNTIDY_CLASS(tuple);
template <class...> NNTIDY_CLASS(call_guard);
template <class, class...> NNTIDY_CLASS(class_);
template <class> NNTIDY_CLASS(enum_);
template <size_t, size_t> NNTIDY_CLASS(keep_alive);
#undef NNTIDY_CLASS
using module = module_;

enum class return_value_policy {
  automatic,
  automatic_reference,
  take_ownership,
  copy,
  move,
  reference,
  reference_internal
};

struct value_error : std::runtime_error {
  using runtime_error::runtime_error;
};
struct type_error : std::runtime_error {
  using runtime_error::runtime_error;
};

NNTIDY_CALL(object, init);
NNTIDY_CALL(object, pickle);
NNTIDY_CALL(object, eval);
NNTIDY_CALL(void, exec);
NNTIDY_CALL(void, finalize_interpreter);
NNTIDY_CALL(void, initialize_interpreter);
NNTIDY_CALL(tuple, make_tuple);
NNTIDY_CALL(void, print);
NNTIDY_CALL(bool, isinstance);
NNTIDY_CALL(size_t, len);
template <class Value> Value cast(const object &);
template <class Value> object cast(const Value &);

inline constexpr struct Const {
} const_;
template <class... Parameters> struct Overload {
  template <class Result> object operator()(Result (*)(Parameters...)) const;
  template <class Result, class Class>
  object operator()(Result (Class::*)(Parameters...)) const;
  template <class Result, class Class>
  object operator()(Result (Class::*)(Parameters...) const, Const) const;
};
template <class... Parameters>
inline constexpr Overload<Parameters...> overload_cast;

inline namespace literals {
arg operator""_a(const char *, size_t);
} // namespace literals

} // namespace pybind11

#undef NNTIDY_CALL
