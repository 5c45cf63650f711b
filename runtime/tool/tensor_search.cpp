#include "tensor_search.h"

namespace {

std::vector<double> sample_of(const at::Tensor &tensor) {
  if (!tensor.defined())
    return {};
  const int64_t count = tensor.numel();
  const auto some = tensor.reshape(-1).slice(0, 0, count, count / 16 + 1);
  const auto sizes = (some.is_complex() ? some.abs() : some)
                         .to(at::kDouble)
                         .abs()
                         .contiguous();
  const auto *first = sizes.const_data_ptr<double>();
  return {first, first + sizes.numel()};
}

} // namespace

TensorSearch::TensorSearch(const nntidy::Recording &recording,
                           Tolerance tolerance)
    : tensors_(recording.tensors), tolerance_(tolerance) {
  for (const at::Tensor &tensor : tensors_)
    samples_.push_back(sample_of(tensor));
}

std::optional<size_t> TensorSearch::agreeing(const at::Tensor &wanted,
                                             const Ids &among) const {
  if (!wanted.defined())
    return std::nullopt;
  const Tolerance tolerance = tolerance_.applied_to(wanted);
  const std::vector<double> sample = sample_of(wanted);
  const auto accepts = [&](double expected, double found) {
    return tolerance.accepts(expected, found);
  };
  for (const size_t id : among)
    if (tensors_[id].defined() && tensors_[id].numel() == wanted.numel() &&
        std::ranges::equal(sample, samples_[id], accepts) &&
        Gap(wanted, tensors_[id], tolerance).beyond == 0)
      return id;
  return std::nullopt;
}

std::optional<size_t> TensorSearch::nearest(const at::Tensor &wanted,
                                            const Ids &among) const {
  std::optional<size_t> best;
  std::pair<bool, double> least;
  for (const size_t id : among) {
    const at::Tensor &each = tensors_[id];
    if (!wanted.defined() || !each.defined() || each.numel() != wanted.numel())
      continue;
    const double gap = Gap(wanted, each, {}).largest;
    const std::pair distance(each.sizes() != wanted.sizes(),
                             std::isnan(gap) ? INFINITY : gap);
    if (!best || distance < least) {
      best = id;
      least = distance;
    }
  }
  return best;
}
