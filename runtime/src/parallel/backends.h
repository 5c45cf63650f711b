// The collectives, on c10d.
#pragma once

#include "launch.h"

#include <ATen/core/Tensor.h>

#include <chrono>

namespace nntidy::detail {

/// NCCL for CUDA tensors, where LibTorch has it, and Gloo for the rest. A
/// tensor is contiguous, and has the same size and dtype on every rank.
class Backends {
public:
  /// Returns when the result may be used. Throws if a rank is lost.
  using Wait = std::function<void()>;

  /// Returns when all ranks have met.
  Backends(const Launch &launch, std::chrono::seconds timeout);
  Backends(const Backends &) = delete;
  ~Backends();

  /// Starts to replace `tensor` with the sum of all ranks'.
  [[nodiscard]] Wait sum(const at::Tensor &tensor);
  /// Starts to replace it with rank 0's.
  [[nodiscard]] Wait copy_first(const at::Tensor &tensor);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace nntidy::detail
