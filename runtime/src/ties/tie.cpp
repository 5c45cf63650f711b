// What `tie` accepts, and what it changes.
#include "../state/scripted.h"
#include "../state/tensors.h"
#include "keeper.h"
#include "members.h"

#include <nntidy/tie.h>

namespace nntidy {
namespace detail {
namespace {

/// Each slot once, though its layer may be registered twice.
template <typename Test>
std::vector<Slot> slots_where(ModuleRef model, const Test &test) {
  std::vector<Slot> found;
  for (const Slot &slot : slots_of(model))
    if (test(slot) && std::ranges::find(found, slot) == found.end())
      found.push_back(slot);
  return found;
}

std::vector<Slot> slots_holding(ModuleRef model, const torch::Tensor &tensor,
                                const char *role) {
  TORCH_CHECK(tensor.defined(), "Cannot tie: the ", role,
              " tensor is undefined. Give it a value, and register it in ",
              model->name(), " first.");
  auto slots = slots_where(
      model, [&](const Slot &slot) { return slot.tensor().is_same(tensor); });
  if (!slots.empty())
    return slots;
  for (const TensorEntry &entry : tensors_of(model))
    TORCH_CHECK(!entry.tensor.is_same(tensor), "Cannot tie '", entry.key,
                "' of ", model->name(),
                ": it is a buffer, and only parameters can be tied.");
  TORCH_CHECK(false, "Cannot tie: the ", role, " tensor, ", Value(tensor),
              ", is not a parameter of ", model->name(),
              ". Register both layers first, and pass a model that has both.");
}

/// Where `tied` is registered.
Slot slot_to_tie(ModuleRef model, const torch::Tensor &tied) {
  // After `head->weight = embed->weight`, only its address tells.
  const auto known = slots_where(
      model, [&](const Slot &slot) { return member_for(slot) == &tied; });
  return known.empty() ? slots_holding(model, tied, "tied").back()
                       : known.front();
}

/// Throws if giving `slot` another tensor would leave a part of the model with
/// the old one.
void check_replaceable(ModuleRef model, const Slot &slot,
                       const TensorMembers &members) {
  for (const Slot &other : slots_holding(model, slot.tensor(), "tied"))
    TORCH_CHECK(other == slot, "Cannot tie '", slot.key, "' of ", model->name(),
                ": it is already one tensor with '", other.key,
                "'. Tie each of them to the same source.");
  // The registry has one handle, and the member the other.
  TORCH_CHECK(any_holds(members, slot.tensor()) || member_for(slot) ||
                  slot.tensor().use_count() <= 2,
              "Cannot tie '", slot.key, "' of ", model->name(),
              ": something else holds it, and would keep the old tensor. Pass "
              "the layer's own member and not a copy, and tie before you build "
              "the optimizer.");
}

} // namespace
} // namespace detail

void tie(ModuleRef model, torch::Tensor &tied, const torch::Tensor &source) {
  using detail::Slot;
  TORCH_CHECK(!model->as<detail::ScriptStandIn>(),
              "Cannot tie in a TorchScript module. Tie in Python, before it is "
              "scripted or traced.");
  const auto sources = detail::slots_holding(model, source, "source");
  const Slot slot = detail::slot_to_tie(model, tied);
  TORCH_CHECK(sources.size() > 1 || sources.front() != slot, "Cannot tie '",
              slot.key, "' of ", model->name(),
              " to itself: no other key has that tensor. Register both, and "
              "leave the assignment to tie.");
  TORCH_CHECK(slot.tensor().sizes() == source.sizes(), "Cannot tie '", slot.key,
              "' of ", model->name(), " to '", sources.front().key,
              "': their shapes are ", slot.tensor().sizes(), " and ",
              source.sizes(), ".");
  const detail::TensorMembers members = detail::members_of(model);
  if (!slot.tensor().is_same(source))
    detail::check_replaceable(model, slot, members);

  // These are copies, since the slots and `tied` are about to change.
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const torch::Tensor old = slot.tensor();
  const torch::Tensor shared = sources.front().tensor();
  const auto is_in_tie = [&](const Slot &each) {
    return each == slot || each.tensor().is_same(shared);
  };
  // If all are aliases, the ordinary key is outside this model.
  if (std::ranges::all_of(sources, &Slot::is_alias))
    slot.set(shared, /*alias=*/true);
  else
    detail::share_slots(detail::slots_where(model, is_in_tie), shared);
  detail::rebind_members(members, old, shared);
  if (tied.is_same(old))
    tied = shared;
  detail::keep_tie_in_clones(model, tied);
}

} // namespace nntidy
