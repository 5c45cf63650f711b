// Clipping and accumulation, on ATen's foreach kernels.
#include "../state/identity.h"
#include "../state/optimizer_state.h"

#include <nntidy/optim.h>
#include <torch/utils.h>

namespace nntidy {
namespace {

/// In lists of one device and dtype, which is what the fast kernels take. A
/// sparse gradient is there by its values.
std::vector<std::vector<at::Tensor>>
gradients_of(const std::vector<at::Tensor> &parameters) {
  detail::check_not_empty(parameters);
  std::vector<std::vector<at::Tensor>> lists;
  for (const at::Tensor &parameter : detail::without_repeats(parameters)) {
    at::Tensor gradient = parameter.grad();
    if (!gradient.defined())
      continue;
    if (gradient.is_sparse())
      gradient = (parameter.mutable_grad() = gradient.coalesce())._values();
    auto list = std::ranges::find_if(lists, [&](const auto &each) {
      return each[0].device() == gradient.device() &&
             each[0].dtype() == gradient.dtype();
    });
    (list == lists.end() ? lists.emplace_back() : *list).push_back(gradient);
  }
  return lists;
}

void scale_gradients(const std::vector<std::vector<at::Tensor>> &lists,
                     const at::Tensor &factor) {
  if (factor.is_cpu() && factor.item<double>() == 1)
    return;
  for (const auto &list : lists)
    if (factor.is_cpu())
      at::_foreach_mul_(list, factor.item());
    else // The single kernel is only for a factor of the list's dtype.
      at::_foreach_mul_(list, factor.to(list[0].options()));
}

/// On the CPU, BLAS takes a fraction of the time of the foreach kernel.
std::vector<at::Tensor> norms_of(const std::vector<at::Tensor> &list,
                                 double norm_type) {
  if (norm_type != 2 || !list[0].is_cpu() ||
      list[0].scalar_type() != at::kFloat)
    return at::_foreach_norm(list, norm_type);
  double sum = 0;
  for (const at::Tensor &gradient : list) {
    const auto flat = gradient.reshape(-1);
    sum += flat.dot(flat).item<double>();
  }
  return {at::scalar_tensor(std::sqrt(sum), at::kFloat)};
}

} // namespace

torch::Tensor clip_grad_norm_(const std::vector<torch::Tensor> &parameters,
                              double max_norm, double norm_type) {
  TORCH_CHECK(max_norm > 0, "The limit of the norm must be above 0, and is ",
              max_norm, ".");
  const torch::NoGradGuard no_grad;
  const auto lists = gradients_of(parameters);
  if (lists.empty())
    return at::zeros({}, parameters[0].device());
  std::vector<at::Tensor> norms;
  for (const auto &list : lists)
    for (const at::Tensor &norm : norms_of(list, norm_type))
      norms.push_back(norm.to(lists[0][0].device()));
  at::Tensor total = at::linalg_vector_norm(at::stack(norms), norm_type);
  scale_gradients(lists, (max_norm / (total + 1e-6)).clamp_max(1));
  return total;
}

void clip_grad_value_(const std::vector<torch::Tensor> &parameters,
                      double limit) {
  TORCH_CHECK(limit > 0, "The limit must be above 0, and is ", limit, ".");
  const torch::NoGradGuard no_grad;
  for (const auto &list : gradients_of(parameters)) {
    at::_foreach_clamp_min_(list, -limit);
    at::_foreach_clamp_max_(list, limit);
  }
}

Accumulator::Accumulator(torch::optim::Optimizer &optimizer, int64_t batches,
                         const BatchOrder &loader)
    : optimizer_(optimizer), batches_(batches), loader_(loader) {
  updates_in(loader, batches);
  detail::check_not_empty(detail::parameters_of(optimizer));
}

int64_t Accumulator::updates_in(const BatchOrder &loader, int64_t batches) {
  TORCH_CHECK(batches > 0, "An update needs at least 1 batch, and was given ",
              batches, ".");
  return (loader.size() - 1) / batches + 1;
}

bool Accumulator::backward(const Mean &loss) {
  const int64_t position = loader_.position();
  TORCH_CHECK(
      position > 0,
      "The accumulator's loader is not in a pass. Call backward inside the "
      "loop over that loader.");
  const bool first = (position - 1) % batches_ == 0 || !total_.defined();
  const bool last = position % batches_ == 0 || position == loader_.size();
  if (first && last) {
    loss.value.backward();
    return true;
  }

  TORCH_CHECK(first || !witness_.defined() || witness_.grad().defined(),
              "The gradients were cleared in the middle of a group, so its "
              "earlier batches are lost. "
              "Call step() and zero_grad() only when backward() returns true.");
  // Weights are relative to the first batch, so half-precision gradients keep
  // their range.
  const auto count = loss.count.detach().to(at::kDouble);
  if (first)
    unit_ = at::where(count > 0, count, 1);
  total_ = first ? count : total_ + count;
  (loss.value * (count / unit_).to(loss.value.scalar_type())).backward();
  const auto parameters = detail::parameters_of(optimizer_);
  const auto reached = std::ranges::find_if(
      parameters, [](const at::Tensor &each) { return each.grad().defined(); });
  witness_ = reached == parameters.end() ? at::Tensor() : *reached;
  if (last) {
    const torch::NoGradGuard no_grad;
    scale_gradients(gradients_of(parameters),
                    at::where(total_ > 0, unit_ / total_, 0));
    total_.reset();
  }
  return last;
}

} // namespace nntidy
