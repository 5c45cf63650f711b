// When two values agree.
#pragma once

#include <ATen/core/Tensor.h>

/// An element agrees within `atol + rtol * |expected|`. Integers and bools must
/// be equal, and a NaN agrees with a NaN.
struct Tolerance {
  double atol = 0, rtol = 0;
  /// `atol` counts in units of the expected tensor's mean size, since a sum
  /// that is near zero has the rounding errors of its terms.
  bool scaled = false;

  /// What rounding explains in a forward pass whose coarsest type is `dtype`.
  static Tolerance of_rounding(at::ScalarType dtype);

  /// The one for `expected`, which is not scaled.
  Tolerance applied_to(const at::Tensor &expected) const;

  bool accepts(double expected, double found) const;
};

/// How two tensors with as many elements differ, taken in their order.
struct Gap {
  Gap(const at::Tensor &expected, const at::Tensor &found, Tolerance tolerance);

  int64_t elements = 0;
  /// The elements that the tolerance does not accept.
  int64_t beyond = 0;
  /// Over all elements. NaN if only one side of some pair is.
  double largest = 0;
};

/// `3 of 6 elements, by at most 0.5`.
std::ostream &operator<<(std::ostream &out, const Gap &gap);

bool is_inexact(const at::Tensor &tensor);
