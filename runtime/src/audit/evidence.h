// What trying to train a model shows about each tensor. It words no verdict.
#pragma once

#include "broadcasts.h"

#include <nntidy/audit.h>

namespace nntidy::detail {

struct TensorEvidence {
  /// The operation of the loss's graph that takes it; empty if none does.
  std::string reached_by;
  std::optional<double> gradient_norm;
  bool finite = true, nonzero = false, changed = false;
};

struct Evidence {
  double loss = 0, largest_norm = 0;
  bool has_graph = false;
  /// The tensors that require gradients at the ends of the graph.
  std::vector<at::Tensor> leaves;
  std::unordered_map<void *, TensorEvidence> tensors;
  std::vector<Broadcast> broadcasts;
  /// Why an optimizer's step threw.
  std::string step_error;
};

Evidence try_updates(ModuleRef model, const Optimizers &optimizers,
                     const std::function<at::Tensor()> &loss);

} // namespace nntidy::detail
