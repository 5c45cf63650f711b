#pragma once

#include "../state/tensors.h"

#include <nntidy/recording.h>

namespace nntidy::detail {

/// Writes operations and their tensors into a recording. A tensor gets a new
/// index whenever its elements change, so an index stands for fixed values.
class Tape {
public:
  explicit Tape(ModuleRef model);

  /// Its index as it is now.
  size_t read(const at::Tensor &tensor);

  void begin_step(std::string op, const std::vector<at::Tensor> &inputs);
  void end_step(const std::vector<at::Tensor> &outputs);

  Recording recording;

  /// For each tensor that is computed from weights alone, as `weight.t()` is,
  /// the indices of those weights. Empty for any other.
  std::vector<Recording::Ids> origins;

private:
  size_t add(const at::Tensor &tensor, const Recording::Ids &inputs,
             bool is_weight = false);
  at::Tensor copy_of(const at::Tensor &tensor,
                     const Recording::Ids &inputs) const;
  bool is_unchanged(const at::Tensor &tensor, size_t id) const;

  struct SeenTensor {
    c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl> alive;
    size_t id;
  };
  struct SeenStorage {
    c10::weak_intrusive_ptr<c10::StorageImpl> alive;
    size_t id;
  };

  std::unordered_map<const void *, std::vector<TensorEntry>> weights_;
  /// The weights by their first element, which a view made earlier shares.
  std::unordered_map<const void *, at::Tensor> weight_memory_;
  /// The latest index of each. The weak pointers keep an address from being
  /// used again.
  std::unordered_map<const void *, SeenTensor> tensors_;
  std::unordered_map<const void *, SeenStorage> storages_;
  Recording::Step step_;
  /// What comes from weights alone may be a layer's output, as a table of
  /// positions is. It is kept up to this size, which grows with the
  /// activations.
  int64_t most_elements_ = 1 << 16;
};

} // namespace nntidy::detail
