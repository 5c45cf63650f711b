// Keeps the ranks' copies of something the same.
#pragma once

#include <nntidy/process_group.h>

namespace nntidy::detail {

/// Throws, on every rank, unless all have the same numbers and text in `value`
/// as rank 0. `what` names it in the error.
void check_ranks_agree(ProcessGroup &group, const char *what,
                       const Value &value);

/// Gives every rank the values of rank 0, with few messages. A graph that holds
/// one of the tensors stays usable.
void broadcast_all(ProcessGroup &group, const std::vector<at::Tensor> &tensors);

/// `group->on_rank_zero(work)`, or without a group just `work()`.
void on_first_rank(ProcessGroup *group, const std::function<void()> &work);

inline bool is_first_rank(const ProcessGroup *group) {
  return !group || group->rank() == 0;
}

} // namespace nntidy::detail
