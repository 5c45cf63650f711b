#include "tolerance.h"

#include <ATen/TensorOperators.h>

bool is_inexact(const at::Tensor &tensor) {
  return tensor.is_floating_point() || tensor.is_complex();
}

Tolerance Tolerance::of_rounding(at::ScalarType dtype) {
  const auto both = [](double each) { return Tolerance{each, each, true}; };
  switch (c10::toRealValueType(dtype)) {
  case at::kDouble:
    return both(1e-9);
  case at::kFloat:
    return both(1e-4);
  case at::kHalf:
    return both(1e-2);
  default:
    return both(5e-2);
  }
}

Tolerance Tolerance::applied_to(const at::Tensor &expected) const {
  if (!is_inexact(expected))
    return {};
  if (!scaled || expected.numel() == 0)
    return {atol, rtol};
  const auto values =
      expected.is_complex() ? expected.abs() : expected.to(at::kDouble);
  // A mask's -1e9 would make any other values agree.
  constexpr double masked_below = -1000;
  const auto sizes = values.masked_fill(values < masked_below, 0).abs();
  return {atol * sizes.nan_to_num(0, 0, 0).mean().item<double>(), rtol};
}

bool Tolerance::accepts(double expected, double found) const {
  if (std::isfinite(expected) && std::isfinite(found))
    return std::abs(expected - found) <= atol + rtol * std::abs(expected);
  return expected == found || (std::isnan(expected) && std::isnan(found));
}

Gap::Gap(const at::Tensor &expected, const at::Tensor &found,
         Tolerance tolerance)
    : elements(expected.numel()) {
  tolerance = tolerance.applied_to(expected);
  const auto dtype = expected.is_complex() || found.is_complex()
                         ? at::kComplexDouble
                         : at::kDouble;
  const auto a = expected.to(dtype).reshape(-1),
             b = found.to(dtype).reshape(-1);
  const auto unequal = a.ne(b) & ~(a.isnan() & b.isnan());
  const auto gaps = (a - b).abs().masked_select(unequal);
  if (gaps.numel() == 0)
    return;
  const auto allowed =
      tolerance.atol + tolerance.rtol * a.abs().masked_select(unequal);
  beyond = (~(gaps.le(allowed) & gaps.isfinite())).sum().item<int64_t>();
  largest = gaps.max().item<double>();
}

std::ostream &operator<<(std::ostream &out, const Gap &gap) {
  return out << gap.beyond << " of " << gap.elements << " elements, by at most "
             << gap.largest;
}
