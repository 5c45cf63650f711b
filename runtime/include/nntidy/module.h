// Modules whose registration `nntidy gen` writes.
#pragma once

#include <torch/torch.h>

#include <nntidy/marks.h>
#include <nntidy/registry.h>
#include <nntidy/tie.h>

#include <set>

namespace nntidy {

namespace detail {
class Cloner;
class MemberFinder;
class Registrar;
} // namespace detail

/// The base of a module that declares its members and registers none by hand.
///
///     struct NetImpl : nntidy::Module {
///       NNTIDY_MODULE(NetImpl);
///       std::vector<torch::nn::Linear> blocks;
///       NNTIDY_PARAMETER torch::Tensor gain = torch::ones(8);
///
///       NetImpl() {
///         blocks.emplace_back(8, 8);
///         register_members();
///       }
///     };
///     #include "net.gen.h"
///
/// It is an ordinary `torch::nn::Module`, so optimizers, `torch::save` and
/// `TORCH_MODULE` work with it.
class Module : public torch::nn::Module {
public:
  using torch::nn::Module::Module;

  /// As in Python, and unlike in LibTorch, integer and bool tensors keep their
  /// type, in submodules of any class too: `model->to(torch::kBFloat16)`.
  void to(torch::Dtype dtype, bool non_blocking = false) override;
  void to(torch::Device device, torch::Dtype dtype,
          bool non_blocking = false) override;
  using torch::nn::Module::to;

  /// `torch::save(model, path)` leaves transient buffers out.
  void save(torch::serialize::OutputArchive &archive) const override;

  /// `torch::load(model, path)` leaves transient buffers as they are. The file
  /// need not have a submodule that holds no tensor, such as a `ReLU`. An
  /// integer tensor that it holds as floating point is converted.
  void load(torch::serialize::InputArchive &archive) override;

  /// Throws unless the class derives from `nntidy::Cloneable`.
  std::shared_ptr<torch::nn::Module>
  clone(const std::optional<torch::Device> &device = {}) const override;

  /// Whether this module's own buffer `key` stays out of checkpoints.
  bool is_transient(const std::string &key) const {
    return transient_keys_.count(key) != 0;
  }

private:
  friend class detail::Cloner;
  friend class detail::MemberFinder;
  friend class detail::Registrar;
  friend struct detail::Access;

  void register_class(const detail::MarkedClass &marked);
  void clone_(torch::nn::Module &other,
              const std::optional<torch::Device> &device) override;

  /// The classes whose members are registered, bases first.
  std::vector<const detail::MarkedClass *> classes_;
  std::set<std::string> generated_keys_;
  std::set<std::string> transient_keys_;
};

/// A `Module` whose `clone()` is a deep copy, as `copy.deepcopy` is in Python:
///
///     auto target = std::dynamic_pointer_cast<NetImpl>(model->clone());
///
/// The copy has the same values, keys, modes and frozen parameters, and shares
/// no tensor with the original. A marked subclass is cloned as itself. Members
/// that are neither tensors nor modules are copied by the copy constructor.
template <typename Derived> class Cloneable : public Module {
public:
  using Module::Module;

  /// For a class that builds its members here, as LibTorch's layers do. Only
  /// its own constructor calls it; `clone()` has no need to.
  virtual void reset() {}
};

namespace detail {

template <typename Derived> void derives_from_cloneable(Cloneable<Derived> *);

/// Reaches what `NNTIDY_MODULE` declares, in whichever section it stands.
struct Access {
  template <typename Class> static const MarkedClass &describe() {
    return describe_marked<typename Class::nntidy_marked>();
  }

  template <typename Class> static void register_members(Class &self) {
    static_cast<Module &>(self).register_class(describe<Class>());
  }

private:
  template <typename Class> static const MarkedClass &describe_marked() {
    static const MarkedClass marked = [] {
      MarkedClass made{Class::nntidy_name(), &typeid(Class), &visit<Class>,
                       nullptr, nullptr};
      if constexpr (requires(Class *self) { derives_from_cloneable(self); } &&
                    !std::is_abstract_v<Class>) {
        made.copy = [](const Module &from) -> std::shared_ptr<Module> {
          return std::make_shared<Class>(dynamic_cast<const Class &>(from));
        };
        if constexpr (std::is_copy_assignable_v<Class>)
          made.assign = [](Module &to, const Module &from) {
            dynamic_cast<Class &>(to) = dynamic_cast<const Class &>(from);
          };
      }
      return made;
    }();
    return marked;
  }

  template <typename Class>
  static void visit(Module &self, Registry &registry) {
    dynamic_cast<Class &>(self).register_members(registry);
  }
};

} // namespace detail

template <typename Base> void Registry::base(Base &) {
  on_base(detail::Access::describe<Base>());
}

} // namespace nntidy

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)

/// Marks a class for `nntidy gen`, and gives it `register_members()`, which its
/// constructor calls once the members have their values. The macro ends in the
/// declaration of the function that the generator defines.
#define NNTIDY_MODULE(...)                                                     \
  friend struct ::nntidy::detail::Access;                                      \
  using nntidy_marked = __VA_ARGS__;                                           \
  [[maybe_unused]] static const char *nntidy_name() { return #__VA_ARGS__; }   \
  [[maybe_unused]] NNTIDY_MARK("register") void register_members() {           \
    static_assert(std::is_same_v<decltype(this), nntidy_marked *>,             \
                  "NNTIDY_MODULE must name the class that it stands in");      \
    static_assert(std::is_convertible_v<nntidy_marked *, ::nntidy::Module *>,  \
                  "a class with NNTIDY_MODULE must derive publicly from "      \
                  "nntidy::Module or nntidy::Cloneable");                      \
    ::nntidy::detail::Access::register_members(*this);                         \
  }                                                                            \
  NNTIDY_MARK("generated")                                                     \
  void register_members([[maybe_unused]] ::nntidy::Registry &registry)

// NOLINTEND(bugprone-derived-method-shadowing-base-method)
