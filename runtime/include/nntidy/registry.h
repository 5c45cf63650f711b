// The calls that generated code makes.
#pragma once

#include <nntidy/shapes.h>

#include <string>
#include <typeinfo>

namespace nntidy {

class Module;
class Registry;

/// What the marks say about a member, besides its role and key.
struct Marks {
  /// The member's name, for errors, where it is not the key.
  const char *member = nullptr;
  bool optional = false;
  bool frozen = false;
  bool unless_empty = false;
};

namespace detail {

enum class Role { Module, Parameter, Buffer, Transient, Ignored };

/// What `NNTIDY_MODULE` knows about a class.
struct MarkedClass {
  const char *name;
  const std::type_info *type;
  /// Runs the generated code.
  void (*visit)(Module &, Registry &);
  /// The copy constructor and assignment. Null unless it is `Cloneable`.
  std::shared_ptr<Module> (*copy)(const Module &);
  void (*assign)(Module &, const Module &);
};

struct Access;

} // namespace detail

/// Generated code shows each member of a class to a `Registry`, once to
/// register it and once more for every `clone()`:
///
///     registry.module("blocks", blocks);
///     registry.parameter("gain", gain, {.frozen = true});
///
/// A member may be nested to any depth in `vector`, `deque`, `list`, `array`,
/// `map`, `unordered_map`, `OrderedDict` and `optional`.
class Registry {
public:
  virtual ~Registry() = default;

  template <typename T>
  void module(const char *key, T &member, Marks marks = {}) {
    static_assert(detail::holds<T> == detail::Holds::Modules,
                  "nntidy: this member is not a module; run `nntidy gen`");
    visit({detail::Role::Module, key, marks}, member);
  }

  template <typename T>
  void parameter(const char *key, T &member, Marks marks = {}) {
    tensors({detail::Role::Parameter, key, marks}, member);
  }

  template <typename T>
  void buffer(const char *key, T &member, Marks marks = {}) {
    tensors({detail::Role::Buffer, key, marks}, member);
  }

  template <typename T>
  void transient(const char *key, T &member, Marks marks = {}) {
    tensors({detail::Role::Transient, key, marks}, member);
  }

  /// For an unmarked member whose type depends on a template parameter:
  /// registers it if it turns out to hold modules.
  template <typename T>
  void deduce(const char *key, T &member, Marks marks = {}) {
    static_assert(detail::holds<T> != detail::Holds::Tensors,
                  "nntidy: mark this tensor member NNTIDY_PARAMETER, "
                  "NNTIDY_BUFFER, NNTIDY_TRANSIENT or NNTIDY_IGNORE");
    static_assert(detail::holds<T> != detail::Holds::Unsupported,
                  "nntidy: keep this module in a holder or a shared_ptr, or "
                  "mark it NNTIDY_IGNORE");
    if constexpr (detail::holds<T> == detail::Holds::Modules)
      module(key, member, marks);
  }

  /// Registers nothing. A clone needs the member, which may be a second name
  /// for something that is registered.
  template <typename T> void ignore(const char *name, T &member) {
    if constexpr (detail::holds<T> == detail::Holds::Modules ||
                  detail::holds<T> == detail::Holds::Tensors)
      visit({detail::Role::Ignored, name, {}}, member);
  }

  /// Makes a registered parameter one with `source`, as `nntidy::tie` does. It
  /// comes after the members.
  void tie(torch::Tensor &tied, const torch::Tensor &source) {
    on_tie(tied, source);
  }

  /// The same for a member that it registers first, and that needs no value.
  void tie(const char *key, torch::Tensor &tied, const torch::Tensor &source) {
    TORCH_CHECK(source.defined(), "Cannot tie '", key,
                "': the source tensor is undefined. Give it a value before "
                "register_members().");
    if (!tied.defined())
      tied = source;
    parameter(key, tied, {.frozen = !source.requires_grad()});
    tie(tied, source);
  }

  /// Shows the first element of each container that `members` names, then the
  /// second of each, and so on.
  template <typename Members> void by_turns(const Members &members) {
    turn_ = 0;
    do {
      has_next_turn_ = false;
      members();
      ++*turn_;
    } while (has_next_turn_);
    turn_.reset();
  }

  /// Registers the members of a marked base, unless its constructor has.
  template <typename Base> void base(Base &self);

protected:
  struct Member {
    detail::Role role;
    const char *key;
    Marks marks;
    /// The part being visited is `const`, so a new value for it is dropped.
    bool constant = false;

    const char *name() const { return marks.member ? marks.member : key; }
  };

  const Member &member() const { return member_; }

  virtual void on_base(const detail::MarkedClass &) {}
  /// A container begins and ends.
  virtual void on_open(const std::string &) {}
  virtual void on_close() {}
  virtual void on_tie(torch::Tensor &, const torch::Tensor &) {}
  /// Each of these may be given an empty value, and may replace the value.
  virtual void on_tensor(const std::string &key, torch::Tensor &tensor) = 0;
  virtual void on_module(const std::string &key,
                         std::shared_ptr<torch::nn::Module> &module) = 0;
  virtual void on_any(const std::string &key, torch::nn::AnyModule &any) = 0;

private:
  template <typename T> void tensors(Member described, T &member) {
    static_assert(detail::holds<T> == detail::Holds::Tensors,
                  "nntidy: this member is marked as a tensor, and is not one");
    visit(described, member);
  }

  template <typename T> void visit(Member described, T &member) {
    member_ = described;
    walk(described.key, member);
  }

  template <typename T> void walk(const std::string &key, T &value) {
    constexpr detail::Shape shape = detail::Traits<std::remove_cv_t<T>>::shape;
    if constexpr (shape == detail::Shape::Optional) {
      if (value)
        walk(key, *value);
    } else if constexpr (shape == detail::Shape::Sequence) {
      on_open(key);
      std::size_t index = 0;
      for (auto &element : value) {
        if (index == turn_.value_or(index))
          walk(std::to_string(index), element);
        ++index;
      }
      has_next_turn_ |= turn_ && index > *turn_ + 1;
      on_close();
    } else if constexpr (shape == detail::Shape::Map) {
      on_open(key);
      for (const auto &[name, element] : detail::entries_of(value))
        walk(name, *element);
      on_close();
    } else if constexpr (std::is_const_v<T>) {
      std::remove_const_t<T> copy = value;
      member_.constant = true;
      leaf(key, copy);
    } else {
      leaf(key, value);
    }
  }

  template <typename T> void leaf(const std::string &key, T &value) {
    if constexpr (std::is_same_v<T, torch::Tensor>) {
      on_tensor(key, value);
    } else if constexpr (std::is_same_v<T, torch::nn::AnyModule>) {
      on_any(key, value);
    } else if constexpr (detail::is_holder<T>) {
      auto pointer = value.is_empty() ? nullptr : value.ptr();
      leaf(key, pointer);
      if (pointer)
        value = T(std::move(pointer));
    } else {
      std::shared_ptr<torch::nn::Module> module = value;
      on_module(key, module);
      if (module != value)
        value = std::dynamic_pointer_cast<typename T::element_type>(module);
    }
  }

  Member member_{};
  std::optional<std::size_t> turn_;
  bool has_next_turn_ = false;
};

} // namespace nntidy
