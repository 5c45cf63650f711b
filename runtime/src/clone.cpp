// The deep copy. It copies the registry, and then points each member at the
// copy of what it held, so whatever was one object is one in the clone too.
#include "group.h"
#include "ties/cloning.h"

#include <unordered_set>

namespace nntidy {
namespace detail {

namespace nn = torch::nn;
using ModulePtr = std::shared_ptr<nn::Module>;

class Cloner {
public:
  explicit Cloner(std::optional<torch::Device> device) : device_(device) {}

  ModulePtr copy(const nn::Module &from) {
    if (const auto known = modules_.find(&from); known != modules_.end())
      return known->second;
    ModulePtr made = copy_container(from);
    if (!made) {
      made = from.clone(device_);
      adopt(from, made);
    }
    return made;
  }

  static const MarkedClass &class_of(const Module &module) {
    const auto found =
        std::ranges::find_if(module.classes_, [&](const MarkedClass *each) {
          return *each->type == typeid(module);
        });
    TORCH_CHECK(found != module.classes_.end(), "Cannot clone ", module.name(),
                ": the class needs NNTIDY_MODULE, and its constructor must "
                "call register_members().");
    TORCH_CHECK((*found)->copy, "Cannot clone ", module.name(),
                ": derive it from nntidy::Cloneable<", (*found)->name,
                "> in place of nntidy::Module.");
    return **found;
  }

  ModulePtr copy_marked(const Module &from);

private:
  class Rebinder;

  template <typename T> static const T *exactly(const nn::Module &module) {
    return typeid(module) == typeid(T) ? static_cast<const T *>(&module)
                                       : nullptr;
  }

  torch::Tensor copy(const torch::Tensor &from, bool moves = true) {
    auto &made = tensors_[from.unsafeGetTensorImpl()];
    if (!made.defined() && from.defined()) {
      made = from.detach().to(moves ? device_.value_or(from.device())
                                    : from.device(),
                              from.scalar_type(), false, /*copy=*/true);
      adopt(from, made);
    }
    return made;
  }

  /// Records `made` as the copy of `from`, and mends what LibTorch's own
  /// `clone()` loses: frozen parameters, and weights tied with `set_data`.
  void adopt(const torch::Tensor &from, torch::Tensor made) {
    if (!from.defined())
      return;
    tensors_.try_emplace(from.unsafeGetTensorImpl(), made);
    if (from.has_storage()) {
      auto &copies = storages_[from.storage().unsafeGetStorageImpl()];
      const auto tied = std::ranges::find_if(copies, [&](const auto &pair) {
        return pair.first.storage_offset() == from.storage_offset() &&
               pair.first.sizes() == from.sizes() &&
               pair.first.strides() == from.strides() &&
               pair.second.device() == made.device();
      });
      if (tied == copies.end())
        copies.emplace_back(from, made);
      else
        made.set_data(tied->second.variable_data());
    }
    made.requires_grad_(from.requires_grad() && from.is_leaf());
  }

  /// The same for a module, which also gets back its mode and, for a
  /// `Sequential`, the names of its layers.
  void adopt(const nn::Module &from, const ModulePtr &made) {
    modules_.try_emplace(&from, made);
    if (made->is_training() != from.is_training())
      made->train(from.is_training());
    for (const auto tensors :
         {&nn::Module::named_parameters, &nn::Module::named_buffers}) {
      auto copies = ((*made).*tensors)(/*recurse=*/false);
      for (const auto &item : (from.*tensors)(/*recurse=*/false))
        if (const auto *each = copies.find(item.key()))
          adopt(item.value(), *each);
    }
    const auto originals = from.named_children();
    const auto copies = made->named_children();
    TORCH_CHECK(originals.size() == copies.size(), "clone() of ", from.name(),
                " gives a module with other submodules.");
    const bool renamed = from.as<nn::Sequential>() != nullptr;
    if (renamed)
      for (const auto &child : copies)
        made->unregister_module(child.key());
    for (std::size_t i = 0; i < originals.size(); ++i) {
      const std::string &key = originals[i].key();
      adopt(*originals[i].value(),
            renamed ? made->register_module(key, copies[i].value())
                    : copies[key]);
    }
  }

  /// A `Sequential` clones its own layers whatever else holds them, so it goes
  /// before the other children, which then find its copies.
  void copy_children_first(const nn::Module &from) {
    for (const auto &child : from.children())
      if (child->as<nn::Sequential>())
        copy(*child);
  }

  void copy_registry(const Module &from, Module &to) {
    to.nn::Module::operator=(nn::Module(from.name()));
    to.nn::Module::train(from.is_training());
    to.transient_keys_ = from.transient_keys_;
    copy_children_first(from);
    for (const auto &child : from.named_children())
      to.register_module(child.key(), copy(*child.value()));
    for (const auto &item : from.named_parameters(/*recurse=*/false))
      to.register_parameter(item.key(), copy(item.value()),
                            item.value().requires_grad());
    for (const auto &item : from.named_buffers(/*recurse=*/false))
      to.register_buffer(item.key(), copy(item.value()));
  }

  /// Null for a module that must clone itself. LibTorch cannot clone a list of
  /// parameters, nor therefore any container that may hold one.
  ModulePtr copy_container(const nn::Module &from) {
    if (const auto *group = exactly<Group>(from)) {
      auto made = std::make_shared<Group>(group->is_serializable());
      copy_registry(*group, *made);
      return modules_[&from] = made;
    }
    if (const auto *marked = dynamic_cast<const Module *>(&from))
      return copy_marked(*marked);
    if (const auto *list = exactly<nn::ModuleListImpl>(from))
      return fill<nn::ModuleListImpl>(*list, [&](auto &made, const auto &item) {
        made.push_back(copy(*item));
      });
    if (const auto *dict = exactly<nn::ModuleDictImpl>(from))
      return fill<nn::ModuleDictImpl>(*dict, [&](auto &made, const auto &item) {
        made.update(std::vector{std::pair(item.key(), copy(*item.value()))});
      });
    if (const auto *list = exactly<nn::ParameterListImpl>(from))
      return fill<nn::ParameterListImpl>(*list,
                                         [&](auto &made, const auto &item) {
                                           made.append(copy(item.value()));
                                         });
    if (const auto *dict = exactly<nn::ParameterDictImpl>(from))
      return fill<nn::ParameterDictImpl>(
          *dict, [&](auto &made, const auto &item) {
            made.insert(item.key(), copy(item.value()));
          });
    return nullptr;
  }

  template <typename Container, typename Add>
  ModulePtr fill(const Container &from, const Add &add) {
    auto made = std::make_shared<Container>();
    made->train(from.is_training());
    for (const auto &item : from)
      add(*made, item);
    return modules_[&from] = made;
  }

  std::optional<torch::Device> device_;
  std::unordered_map<const nn::Module *, ModulePtr> modules_;
  std::unordered_map<const void *, torch::Tensor> tensors_;
  /// The originals that view each storage, with their copies.
  std::unordered_map<const void *,
                     std::vector<std::pair<torch::Tensor, torch::Tensor>>>
      storages_;
};

/// Only an `AnyModule` can make a copy that fits into one, so those are copied
/// in a pass before the registry, and the other members in a pass after it.
class Cloner::Rebinder final : public Registry {
public:
  explicit Rebinder(Cloner &cloner) : cloner_(cloner) {}

  void run(Module &copy, bool any_modules) {
    any_modules_ = any_modules;
    for (const MarkedClass *marked : copy.classes_) {
      class_name_ = marked->name;
      marked->visit(copy, *this);
    }
  }

  /// Whether some member held `original`.
  bool has_met(const void *original) const { return met_.count(original) != 0; }

private:
  void meet(const void *original) {
    TORCH_CHECK(!member().constant, "Cannot clone ", class_name_,
                ": its member '", member().name(), "' is const.");
    met_.insert(original);
  }

  void on_tensor(const std::string &, torch::Tensor &tensor) override {
    if (any_modules_ || !tensor.defined())
      return;
    meet(tensor.unsafeGetTensorImpl());
    tensor = cloner_.copy(tensor, member().role != Role::Ignored);
  }

  void on_module(const std::string &, ModulePtr &module) override {
    // An ignored module that no registry holds belongs to someone else.
    if (any_modules_ || !module ||
        (member().role == Role::Ignored && !cloner_.modules_.count(&*module)))
      return;
    meet(module.get());
    module = cloner_.copy(*module);
  }

  void on_any(const std::string &, nn::AnyModule &any) override {
    if (!any_modules_ || any.is_empty() || member().role == Role::Ignored)
      return;
    const ModulePtr original = any.ptr();
    meet(original.get());
    auto [known, is_new] = anys_.try_emplace(original.get());
    if (is_new) {
      known->second = any.clone(cloner_.device_);
      cloner_.adopt(*original, known->second.ptr());
      cloner_.modules_[original.get()] = known->second.ptr();
    }
    any = known->second;
  }

  Cloner &cloner_;
  bool any_modules_ = false;
  const char *class_name_ = "";
  std::unordered_set<const void *> met_;
  std::unordered_map<const void *, nn::AnyModule> anys_;
};

ModulePtr Cloner::copy_marked(const Module &from) {
  const std::shared_ptr<Module> made = class_of(from).copy(from);
  modules_[&from] = made;
  Rebinder members(*this);
  members.run(*made, /*any_modules=*/true);
  copy_registry(from, *made);
  members.run(*made, /*any_modules=*/false);

  // Whatever else holds it would go on using the original's.
  const auto check = [&](const std::string &key, const void *original) {
    TORCH_CHECK(from.generated_keys_.count(key) || members.has_met(original),
                "Cannot clone ", from.name(), ": '", key,
                "' is registered by hand, and is in no member that the "
                "generator knows. Make it a member.");
  };
  for (const auto &child : from.named_children())
    check(child.key(), child.value().get());
  for (const auto &tensors : {from.named_parameters(/*recurse=*/false),
                              from.named_buffers(/*recurse=*/false)})
    for (const auto &item : tensors)
      check(item.key(), item.value().unsafeGetTensorImpl());
  return made;
}

} // namespace detail

std::shared_ptr<torch::nn::Module>
Module::clone(const std::optional<torch::Device> &device) const {
  const torch::NoGradGuard no_grad;
  const detail::LiftedAliases lifted(*this);
  auto made = detail::Cloner(device).copy(*this);
  if (lifted.found_any())
    detail::tie_as_before(made, lifted.pattern());
  return made;
}

// A parent that is one of LibTorch's `Cloneable`s clones its children in place.
void Module::clone_(torch::nn::Module &other,
                    const std::optional<torch::Device> &device) {
  const auto made = other.clone(device);
  const auto assign = detail::Cloner::class_of(*this).assign;
  const torch::nn::Module &copy = *made;
  TORCH_CHECK(assign && typeid(copy) == typeid(*this), "Cannot clone ",
              other.name(),
              " in place: it must be assignable, and its "
              "parent's reset() must build one of the same class.");
  assign(*this, dynamic_cast<const Module &>(copy));
}

} // namespace nntidy
