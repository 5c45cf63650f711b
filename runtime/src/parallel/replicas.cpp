#include "replicas.h"
#include "../state/identity.h"
#include "../state/load.h"
#include "../state/text.h"

#include <ATen/MemoryOverlap.h>

namespace nntidy::detail {
namespace {

void broadcast_together(ProcessGroup &group,
                        const std::vector<at::Tensor> &tensors) {
  const at::Tensor flat = at::flatten_dense_tensors(tensors);
  group.broadcast(flat);
  if (group.rank() == 0)
    return;
  const auto parts = at::unflatten_dense_tensors(flat, tensors);
  for (size_t i = 0; i < tensors.size(); ++i)
    copy_into(tensors[i], parts[i]);
}

} // namespace

void check_ranks_agree(ProcessGroup &group, const char *what,
                       const Value &value) {
  const std::vector<Value> all = group.all_gather(value);
  for (size_t rank = 1; rank < all.size(); ++rank)
    if (const auto found = first_difference(all[0], all[rank]))
      TORCH_CHECK(false, "The ranks' ", what, " differ: '", found->key, "' is ",
                  found->first, " on rank 0, and ", found->second, " on rank ",
                  rank, ".");
}

void broadcast_all(ProcessGroup &group,
                   const std::vector<at::Tensor> &tensors) {
  constexpr size_t message_bytes = 32 << 20;
  struct Message {
    std::vector<at::Tensor> tensors;
    size_t bytes = 0;
  };
  std::map<std::pair<c10::DeviceType, at::ScalarType>, Message> messages;
  for (const at::Tensor &tensor : without_repeats(tensors)) {
    // An expanded view cannot be written, and so cannot have changed.
    if (tensor.layout() != at::kStrided || tensor.numel() == 0 ||
        at::has_internal_overlap(tensor) == at::MemOverlap::Yes)
      continue;
    Message &message = messages[{tensor.device().type(), tensor.scalar_type()}];
    if (!message.tensors.empty() &&
        (message.bytes + tensor.nbytes() > message_bytes ||
         message.tensors[0].device() != tensor.device()))
      broadcast_together(group, std::exchange(message, {}).tensors);
    message.tensors.push_back(tensor.variable_data());
    message.bytes += tensor.nbytes();
  }
  for (const auto &[kind, message] : messages)
    broadcast_together(group, message.tensors);
}

void on_first_rank(ProcessGroup *group, const std::function<void()> &work) {
  if (!group)
    return work();
  group->on_rank_zero([&] {
    work();
    return Value();
  });
}

} // namespace nntidy::detail
