#pragma once

#include "tolerance.h"

#include <nntidy/recording.h>

/// Looks among a recording's tensors for one with given values. Shapes need not
/// be equal, since one side may flatten what the other does not.
class TensorSearch {
public:
  using Ids = nntidy::Recording::Ids;

  TensorSearch(const nntidy::Recording &recording, Tolerance tolerance);

  /// The first of `among` that agrees with `wanted`.
  std::optional<size_t> agreeing(const at::Tensor &wanted,
                                 const Ids &among) const;

  /// The one of `among` that is nearest to `wanted`, with its shape if any has
  /// that, and otherwise with as many elements.
  std::optional<size_t> nearest(const at::Tensor &wanted,
                                const Ids &among) const;

private:
  const std::vector<at::Tensor> &tensors_;
  Tolerance tolerance_;
  /// A few elements of each tensor, which rule out most at no cost.
  std::vector<std::vector<double>> samples_;
};
