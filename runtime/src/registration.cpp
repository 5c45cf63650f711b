// What `register_members()` does.
#include "group.h"
#include "ties/slots.h"

namespace nntidy {
namespace detail {

class Registrar final : public Registry {
public:
  Registrar(Module &owner, const MarkedClass &marked)
      : owner_(owner), marked_(marked) {}

  void run() {
    marked_.visit(owner_, *this);
    owner_.classes_.push_back(&marked_);
  }

  static bool has_run(const Module &owner, const MarkedClass &marked) {
    return std::ranges::any_of(owner.classes_, [&](const MarkedClass *each) {
      return *each->type == *marked.type;
    });
  }

private:
  /// A container that is being walked.
  struct Level {
    /// Where its elements go.
    Module *module;
    std::string key;
    /// Its key is a pattern for the keys of its elements, and it has no group.
    bool flat;
  };

  Module &target() const {
    return levels_.empty() ? owner_ : *levels_.back().module;
  }

  /// The member, or the element `key` of it, for an error.
  std::string subject(const std::string &key) const {
    std::string text = member().name();
    for (std::size_t i = 1; i < levels_.size(); ++i)
      text += "[" + levels_[i].key + "]";
    if (!levels_.empty())
      text += "[" + key + "]";
    return c10::str("Member '", text, "' of ", marked_.name);
  }

  std::string expand(const std::string &key) const {
    if (levels_.empty() || !levels_.back().flat)
      return key;
    std::string pattern = levels_.back().key;
    if (const auto at = pattern.find("{}"); at != std::string::npos)
      return pattern.replace(at, 2, key);
    return pattern.replace(pattern.find("{+1}"), 4,
                           std::to_string(std::stoll(key) + 1));
  }

  /// The key to register `key` under, which nothing else has or will have.
  std::string claim(const std::string &key) {
    std::string name = expand(key);
    TORCH_CHECK(!name.empty() && name.find('.') == std::string::npos,
                subject(key), " cannot be registered under '", name,
                "': a key must not be empty or contain a dot.");
    if (&target() != &owner_)
      return name;
    // LibTorch accepts one key for two kinds, and then cannot load its files.
    TORCH_CHECK(!owner_.parameters_.contains(name) &&
                    !owner_.named_buffers(/*recurse=*/false).contains(name) &&
                    !owner_.named_children().contains(name),
                subject(key), " has the key '", name,
                "', which is already registered. Remove the register_* call "
                "for it, or give it another key with NNTIDY_NAME.");
    owner_.generated_keys_.insert(name);
    return name;
  }

  /// Whether there is something to register.
  bool wanted(const std::string &key, bool has_value, const char *empty) const {
    if (member().role == Role::Ignored)
      return false;
    TORCH_CHECK(has_value || member().marks.optional, subject(key), " is ",
                empty,
                ". Give it a value before register_members(), or mark it "
                "NNTIDY_OPTIONAL.");
    return has_value;
  }

  void on_base(const MarkedClass &base) override {
    if (!has_run(owner_, base))
      Registrar(owner_, base).run();
  }

  void on_open(const std::string &key) override {
    const bool flat =
        levels_.empty() && (key.find("{}") != std::string::npos ||
                            key.find("{+1}") != std::string::npos);
    Module *module = &target();
    if (!flat && member().role != Role::Ignored)
      module = module
                   ->register_module(claim(key),
                                     std::make_shared<Group>(member().role !=
                                                             Role::Transient))
                   .get();
    levels_.push_back({module, key, flat});
  }

  void on_close() override { levels_.pop_back(); }

  void on_tensor(const std::string &key, torch::Tensor &tensor) override {
    if (!wanted(key, tensor.defined(), "an undefined tensor"))
      return;
    const std::string name = claim(key);
    if (member().role != Role::Parameter) {
      target().register_buffer(name, tensor);
      if (member().role == Role::Transient)
        target().transient_keys_.insert(name);
      return;
    }
    const bool trained = !member().marks.frozen;
    TORCH_CHECK(!trained || tensor.is_floating_point() || tensor.is_complex(),
                subject(key), " has type ", tensor.scalar_type(),
                ", which cannot be trained. Mark it NNTIDY_BUFFER or "
                "NNTIDY_FROZEN.");
    // No optimizer takes the result of an operation, such as `0.02 * weights`.
    if (!tensor.is_leaf()) {
      TORCH_CHECK(!member().constant, subject(key),
                  " is computed from a tensor that requires gradients. "
                  "Initialize it with .detach().");
      tensor = tensor.detach();
    }
    target().register_parameter(name, tensor, trained);
  }

  void on_module(const std::string &key,
                 std::shared_ptr<torch::nn::Module> &module) override {
    if (!wanted(key, module != nullptr, "an empty module"))
      return;
    if (member().marks.unless_empty && module->children().empty() &&
        module->parameters().empty() && module->buffers().empty())
      return;
    target().register_module(claim(key), module);
    // These containers keep `requires_grad` off where Python's turn it on.
    if (member().marks.frozen || is_parameter_container(*module))
      for (const auto &parameter : module->parameters())
        if (parameter.is_leaf() &&
            (parameter.is_floating_point() || parameter.is_complex()))
          parameter.requires_grad_(!member().marks.frozen);
  }

  void on_any(const std::string &key, torch::nn::AnyModule &any) override {
    auto module = any.is_empty() ? nullptr : any.ptr();
    on_module(key, module);
  }

  void on_tie(torch::Tensor &tied, const torch::Tensor &source) override {
    nntidy::tie(owner_, tied, source);
  }

  Module &owner_;
  const MarkedClass &marked_;
  std::vector<Level> levels_;
};

} // namespace detail

void Module::register_class(const detail::MarkedClass &marked) {
  TORCH_CHECK(!detail::Registrar::has_run(*this, marked),
              "register_members() of ", marked.name,
              " has already run. Call it once, when the members have their "
              "values. A subclass with members needs NNTIDY_MODULE too.");
  detail::Registrar(*this, marked).run();
}

} // namespace nntidy
