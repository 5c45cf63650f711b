// Finds a loss that compares a prediction with a target of another shape.
#pragma once

#include <ATen/record_function.h>

namespace nntidy::detail {

struct Broadcast {
  /// Such as `mse_loss` or `sub`.
  std::string operation;
  std::vector<int64_t> prediction, target, result;
  /// For arithmetic, the sequence number of its node in the graph.
  std::optional<uint64_t> node;
};

/// Watches this thread's operations while it lives. The graph would not do: it
/// does not keep the shape of a target.
class BroadcastWatch {
public:
  BroadcastWatch();
  BroadcastWatch(const BroadcastWatch &) = delete;
  ~BroadcastWatch();

  /// Those that are part of `loss`, one for each pair of shapes.
  std::vector<Broadcast> found_in(const at::Tensor &loss) const;

private:
  void see(std::string_view operation, c10::ArrayRef<const c10::IValue> inputs);
  void see_loss(std::string_view operation,
                c10::ArrayRef<const c10::IValue> inputs);
  void see_arithmetic(std::string_view operation, const at::Tensor &first,
                      const at::Tensor &second);
  void note(std::string_view operation, const at::Tensor &prediction,
            const at::Tensor &target, std::optional<uint64_t> node);
  bool is_unsqueezed(const at::Tensor &tensor) const;

  at::RecordFunctionGuard recording_;
  BroadcastWatch *outer_;
  at::CallbackHandle callback_;
  /// The operands of the last `broadcast_tensors`, which the functional losses
  /// call before their kernel.
  std::vector<at::Tensor> before_expansion_;
  /// What `unsqueeze` was called on. A target has no graph that would tell.
  std::vector<at::Tensor> unsqueezed_;
  std::vector<Broadcast> seen_;
};

} // namespace nntidy::detail
