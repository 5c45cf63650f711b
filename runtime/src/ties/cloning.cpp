#include "cloning.h"
#include "../state/identity.h"
#include "keeper.h"

namespace nntidy::detail {
namespace {

std::recursive_mutex &lifting_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// The slots of a copy whose originals hold one tensor.
struct CopiedTie {
  std::vector<Slot> slots;
  size_t aliases = 0;
};

void mend_tie(const CopiedTie &tie, const TensorMembers &members,
              const std::string &model) {
  // A member that cannot be found keeps its tensor, and the others take it.
  const auto hidden = std::ranges::find_if(tie.slots, [&](const Slot &slot) {
    return !any_holds(members, slot.tensor());
  });
  const Slot &kept = hidden == tie.slots.end() ? tie.slots.front() : *hidden;
  const torch::Tensor shared = kept.tensor();

  std::map<void *, std::pair<torch::Tensor, std::string>> dropped;
  for (const Slot &slot : tie.slots)
    if (!slot.tensor().is_same(shared))
      dropped[identity(slot.tensor())] = {slot.tensor(), slot.key};
  for (const Slot &slot : tie.slots)
    slot.set(shared, slot.is_alias());
  if (tie.aliases > 0)
    share_slots(tie.slots, shared);
  for (const auto &[id, each] : dropped) {
    const auto &[tensor, key] = each;
    rebind_members(members, tensor, shared);
    TORCH_CHECK(tensor.use_count() == 1, "Cannot clone ", model, ": '", key,
                "' is tied to '", kept.key,
                "', and the copy has it in a member that nntidy cannot reach. "
                "Tie it with NNTIDY_TIED, or in the reset() of its layer's "
                "parent.");
  }
}

} // namespace

LiftedAliases::LiftedAliases(ModuleRef model) : lock_(lifting_mutex()) {
  const std::vector<Slot> slots = slots_of(model);
  for (const Slot &slot : slots)
    pattern_.push_back({identity(slot.tensor()), slot.is_alias()});
  for (const Slot &slot : slots) {
    // The `reset()` of such an owner does make the buffer.
    if (!slot.is_alias() || has_tie_keeper(*slot.owner))
      continue;
    lifted_.push_back(slot);
    slot.set(slot.tensor(), /*alias=*/false);
  }
  if (!found_any())
    lock_.unlock();
}

LiftedAliases::~LiftedAliases() {
  for (const Slot &slot : lifted_)
    slot.set(slot.tensor(), /*alias=*/true);
}

bool LiftedAliases::found_any() const {
  return std::ranges::any_of(pattern_, &SlotContents::alias);
}

void tie_as_before(ModuleRef copy, const TiePattern &pattern,
                   const TensorMembers &more) {
  const std::vector<Slot> slots = slots_of(copy);
  TORCH_CHECK(slots.size() == pattern.size(), "Cannot clone ", copy->name(),
              " with its ties: it has ", pattern.size(),
              " parameters, and its copy has ", slots.size(), ".");
  std::map<const void *, CopiedTie> ties;
  for (size_t i = 0; i < slots.size(); ++i) {
    const auto &[tensor, alias] = pattern[i];
    if (!tensor)
      continue;
    CopiedTie &tie = ties[tensor];
    tie.slots.push_back(slots[i]);
    tie.aliases += alias;
  }
  TensorMembers members = members_of(copy);
  members.insert(members.end(), more.begin(), more.end());
  for (const auto &[tensor, tie] : ties) {
    // It may be a `Sequential` that asks, for each of its layers in turn.
    TORCH_CHECK(tie.aliases < tie.slots.size(), "Cannot clone ", copy->name(),
                ": its '", tie.slots.front().key,
                "' is tied to a parameter outside it. Clone a model that has "
                "both: an nntidy::Cloneable, or a torch::nn::Cloneable that "
                "ties in reset().");
    if (tie.slots.size() > 1)
      mend_tie(tie, members, copy->name());
  }
}

} // namespace nntidy::detail
