// Ties in a clone. A layer's `clone()` throws while it has an alias, since its
// `reset()` makes no such buffer. So the aliases are ordinary parameters while
// the layers are cloned, and the copies are tied afterwards.
#pragma once

#include "members.h"

#include <mutex>

namespace nntidy::detail {

/// What a slot of the original holds.
struct SlotContents {
  const void *tensor = nullptr;
  bool alias = false;
};
using TiePattern = std::vector<SlotContents>;

/// Makes the aliases of a model ordinary parameters while it lives.
class LiftedAliases {
public:
  explicit LiftedAliases(ModuleRef model);
  ~LiftedAliases();

  /// What the model had before, in the order of `slots_of`.
  const TiePattern &pattern() const { return pattern_; }
  bool found_any() const;

private:
  /// Two threads may clone one model.
  std::unique_lock<std::recursive_mutex> lock_;
  TiePattern pattern_;
  std::vector<Slot> lifted_;
};

/// Ties in `copy` what was tied in its original, or throws. `more` has members
/// that `members_of` cannot find.
void tie_as_before(ModuleRef copy, const TiePattern &pattern,
                   const TensorMembers &more = {});

} // namespace nntidy::detail
