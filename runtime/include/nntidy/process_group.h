// Several processes that train one model, on PyTorch's c10d.
#pragma once

#include <nntidy/module_ref.h>
#include <nntidy/value.h>

#include <chrono>

namespace nntidy {
namespace detail {
class Backends;
class Reducer;
} // namespace detail

struct ProcessGroupOptions {
  /// The longest that a rank waits for the others: at the start, and in each
  /// call that they share. It must cover what one rank does alone, such as
  /// writing a checkpoint.
  std::chrono::seconds timeout = std::chrono::minutes(10);
  /// Gradients travel in buckets of about this size, while `backward` runs.
  double bucket_megabytes = 25;
};

/// The processes that `torchrun --no-python` started, or this one alone. Give
/// it to the loaders, and `fit`, `evaluate` and `Accumulator` do the rest:
///
///     nntidy::ProcessGroup group;
///     model->to(group.device());
///     nntidy::DataLoader train(data, {.batch_size = 64, .group = &group});
///
/// Every rank makes the same calls in the same order. A call throws if another
/// rank has ended, or has not come within the timeout. In a call on CUDA
/// tensors, NCCL's watchdog ends the process instead.
class ProcessGroup {
public:
  /// Reads `RANK`, `WORLD_SIZE`, `LOCAL_RANK`, `MASTER_ADDR` and `MASTER_PORT`,
  /// and returns when all ranks have met.
  explicit ProcessGroup(ProcessGroupOptions options = {});
  ProcessGroup(const ProcessGroup &) = delete;
  ~ProcessGroup();

  int64_t rank() const { return rank_; }
  int64_t size() const { return size_; }
  /// Its rank among those on this machine.
  int64_t local_rank() const { return local_rank_; }
  /// The GPU of its local rank, or the CPU on a machine that has none.
  c10::Device device() const;

  /// Replaces `tensor` with the sum of all ranks' tensors.
  void all_reduce(const torch::Tensor &tensor);
  /// Gives every rank the values that rank 0 has.
  void broadcast(const torch::Tensor &tensor);
  /// The same for a model's state. Throws if the ranks' models differ in their
  /// keys, shapes or dtypes.
  void broadcast(ModuleRef model);
  /// Each rank's value, in the order of the ranks.
  std::vector<Value> all_gather(const Value &value);
  void barrier();

  /// Rank 0 calls `work` while the others wait. Every rank gets its result, or
  /// its error.
  Value on_rank_zero(const std::function<Value()> &work);

private:
  friend class detail::Reducer;

  ProcessGroupOptions options_;
  int64_t rank_ = 0, size_ = 1, local_rank_ = 0;
  /// Null for a process that is alone.
  std::unique_ptr<detail::Backends> backends_;
};

} // namespace nntidy
