#pragma once

#include "backends.h"

#include <nntidy/process_group.h>

#include <mutex>
#include <unordered_set>

namespace nntidy::detail {

/// Turns each rank's gradients into those of all ranks' rows together.
///
/// c10d's own reducer gives each rank the same weight, which is wrong when
/// their rows or their ignored labels differ.
class Reducer {
public:
  /// Gives every rank the weights of rank 0.
  Reducer(ProcessGroup &group, ModuleRef model,
          const torch::optim::Optimizer &optimizer);

  /// Calls `backward`, and sends each bucket as soon as its gradients are
  /// whole. On this rank, they times `unit` are a sum over `count` rows.
  /// Afterwards all ranks have the same gradients, and rank 0's buffers.
  void reduce(const std::function<void()> &backward, const at::Tensor &unit,
              const at::Tensor &count);

private:
  struct Slot {
    at::Tensor parameter;
    /// Its stretch of the bucket.
    at::Tensor view = {};
    size_t bucket = 0;
    bool ready = false;
  };

  /// One message: some gradients, then for each whether this rank has it, and
  /// last the count.
  struct Bucket {
    std::vector<size_t> slots;
    at::Tensor flat = {};
    size_t missing = 0;
    Backends::Wait wait = {};
  };

  std::vector<at::Tensor> trained_so_far();
  void lay_out(const std::vector<at::Tensor> &trained);
  void arrive(Slot &slot);
  void send(Bucket &bucket);
  void receive(Bucket &bucket);

  ProcessGroup &group_;
  ModuleRef model_;
  const torch::optim::Optimizer &optimizer_;
  /// What is frozen later keeps its place, since a step may freeze and unfreeze
  /// while a rank without rows runs none.
  std::unordered_set<void *> ever_trained_;
  /// What the layout was made for.
  std::vector<std::tuple<void *, c10::Device, at::ScalarType>> laid_out_;
  std::vector<Slot> slots_;
  std::vector<Bucket> buckets_;

  /// The backward engine has a thread for each device.
  std::mutex mutex_;
  /// Buckets leave in their order, so that the ranks' messages match.
  size_t sent_ = 0;
  at::Tensor unit_, count_;
};

} // namespace nntidy::detail
