#include "keeper.h"
#include "../state/identity.h"
#include "cloning.h"
#include "internals.h"

#include <nntidy/module.h>

namespace nntidy::detail {
namespace {

constexpr auto keeper_key = "nntidy_ties";

/// A module that is there to be told of a clone.
class CloneListener final : public torch::nn::Module {
public:
  using Action =
      std::function<void(Module &, const std::optional<torch::Device> &)>;

  explicit CloneListener(Action action) : action_(std::move(action)) {}

private:
  void clone_(Module &original,
              const std::optional<torch::Device> &device) override {
    // The action takes it out of its parent.
    const auto alive = shared_from_this();
    action_(original, device);
  }

  Action action_;
};

/// It is its model's first child, so it is cloned before the others.
class TieKeeper final : public torch::nn::Module {
public:
  explicit TieKeeper(Module &model) : Module("nntidy::Ties"), model_(&model) {}

  bool is_serializable() const override { return false; }

  void add(Module &model, torch::Tensor &member) {
    members_.push_back(&member);
    note_own_slots(model);
  }

private:
  /// What the copy has learnt of the original while it is being cloned.
  struct Progress {
    std::map<std::string, SlotContents> own;
    std::map<std::string, TiePattern> children;
    /// The layers that `reset()` built, which `members_` may point into.
    std::vector<std::shared_ptr<Module>> built;
  };

  void note_own_slots(Module &model) {
    for (const Slot &slot : own_slots(model))
      own_[slot.name] = {identity(slot.tensor()), slot.is_alias()};
  }

  /// Puts a listener in the place of each other child, until its turn comes.
  void clone_(Module &original, const std::optional<torch::Device> &) override {
    const auto progress = std::make_shared<Progress>();
    progress->own = dynamic_cast<TieKeeper &>(original).own_;
    progress->built = model_->modules(/*include_self=*/false);
    for (auto &item : Internals::children(*model_))
      if (item.key() != keeper_key)
        item.value() = std::make_shared<CloneListener>(
            [this, progress, key = item.key(),
             child = item.value()](Module &from, const auto &device) {
              Internals::children(*model_)[key] = child;
              const LiftedAliases lifted(from);
              Internals::clone_into(*child, from, device);
              progress->children[key] = lifted.pattern();
              finish_if_last(*progress);
            });
    finish_if_last(*progress);
  }

  void finish_if_last(Progress &progress) {
    if (progress.children.size() + 1 < Internals::children(*model_).size())
      return;
    TiePattern pattern;
    for (const Slot &slot : own_slots(*model_))
      pattern.push_back(progress.own[slot.name]);
    for (const auto &item : Internals::children(*model_))
      std::ranges::copy(progress.children[item.key()],
                        std::back_inserter(pattern));
    tie_as_before(*model_, pattern, members_);
    note_own_slots(*model_);
  }

  /// A module can be copied or assigned, so these two are good only in a clone
  /// that is being made, whose `reset()` has just set them.
  Module *model_;
  TensorMembers members_;

  /// A child is not told which model it is cloned for, so the original's keeper
  /// speaks for that model's own tensors.
  std::map<std::string, SlotContents> own_;
};

/// Whether `model` has the `clone()` of `torch::nn::Cloneable`. That is a
/// template, so no cast can tell, but it alone asks a module for its clone.
bool is_cloned_by_reset(torch::nn::Module &model) {
  namespace nn = torch::nn;
  if (dynamic_cast<Module *>(&model) || model.as<nn::Sequential>() ||
      model.as<nn::ModuleList>() || model.as<nn::ModuleDict>())
    return false;
  struct Asked : std::exception {};
  struct Probe : nn::Module {
    std::shared_ptr<nn::Module>
    clone(const std::optional<torch::Device> &) const override {
      throw Asked();
    }
  } probe;
  try {
    Internals::clone_into(model, probe, {});
  } catch (const Asked &) {
    return true;
  }
  return false;
}

} // namespace

void keep_tie_in_clones(ModuleRef model, torch::Tensor &member) {
  if (!is_cloned_by_reset(*model))
    return;
  auto &children = Internals::children(*model);
  if (!has_tie_keeper(*model)) {
    const auto others = children;
    children.clear();
    model->register_module(keeper_key, std::make_shared<TieKeeper>(*model));
    children.update(others);
  }
  dynamic_cast<TieKeeper &>(*children[keeper_key]).add(*model, member);
}

bool has_tie_keeper(torch::nn::Module &module) {
  return Internals::children(module).contains(keeper_key);
}

} // namespace nntidy::detail
