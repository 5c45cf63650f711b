// The file that `nntidy::record` and `nntidy_record.py` write.
#pragma once

#include <nntidy/value.h>

#include <optional>

namespace nntidy {

/// One forward pass: `nntidy::Recording::from_value(nntidy::read_value(path))`.
struct Recording {
  static constexpr int64_t version = 1;

  /// Indices into `tensors`.
  using Ids = std::vector<size_t>;

  /// One call of a layer.
  struct Call {
    std::string key, type;
    Ids inputs, outputs;
    /// Without hooks, the tensors that met the layer's weights. A norm has
    /// worked on its input by then.
    Ids operands;
  };

  /// One of ATen's operations. It has no outputs if it threw.
  struct Step {
    std::string op;
    Ids inputs, outputs;
  };

  /// A parameter or a buffer that the pass used, under one of its keys.
  struct Weight {
    std::string key;
    size_t tensor;
    bool is_parameter;
  };

  /// Python's hooks see where a layer begins and ends. LibTorch has none, so
  /// there `layers` is inferred from `steps` and `weights`, and has only the
  /// layers with tensors of their own.
  bool hooked = false;
  /// In the order in which they arose. A large weight is left undefined.
  std::vector<at::Tensor> tensors;
  /// In the order in which they ended, so a layer follows those inside it.
  std::vector<Call> layers;
  Ids outputs;
  /// The message, if the pass threw.
  std::optional<std::string> error;
  std::vector<Step> steps;
  std::vector<Weight> weights;

  /// Whether `value` claims to be a recording, of any version.
  static bool is_recording(const Value &value);
  /// Throws if it is none, is damaged, or has a later version.
  static Recording from_value(const Value &value);
  Value to_value() const;
};

} // namespace nntidy
