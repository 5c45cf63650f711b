// Scaling and clipping, on ATen's foreach kernels.
#include "gradients.h"
#include "../state/identity.h"
#include "../state/optimizer_state.h"

#include <nntidy/optim.h>
#include <torch/utils.h>

namespace nntidy {

detail::GradientLists
detail::gradients_of(const std::vector<at::Tensor> &parameters) {
  check_not_empty(parameters);
  GradientLists lists;
  for (const at::Tensor &parameter : without_repeats(parameters)) {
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

void detail::scale_gradients(const GradientLists &lists,
                             const at::Tensor &factor) {
  if (factor.is_cpu() && factor.item<double>() == 1)
    return;
  for (const auto &list : lists)
    if (factor.is_cpu())
      at::_foreach_mul_(list, factor.item());
    else // The single kernel is only for a factor of the list's dtype.
      at::_foreach_mul_(list, factor.to(list[0].options()));
}

namespace {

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
  const auto lists = detail::gradients_of(parameters);
  if (lists.empty())
    return at::zeros({}, parameters[0].device());
  std::vector<at::Tensor> norms;
  for (const auto &list : lists)
    for (const at::Tensor &norm : norms_of(list, norm_type))
      norms.push_back(norm.to(lists[0][0].device()));
  at::Tensor total = norms.size() == 1 && norm_type == 2
                         ? norms[0]
                         : at::linalg_vector_norm(at::stack(norms), norm_type);
  // On the CPU, looking is cheaper than working out a factor of 1.
  if (!total.is_cpu() || !(total.item<double>() + 1e-6 < max_norm))
    detail::scale_gradients(lists, (max_norm / (total + 1e-6)).clamp_max(1));
  return total;
}

void clip_grad_value_(const std::vector<torch::Tensor> &parameters,
                      double limit) {
  TORCH_CHECK(limit > 0, "The limit must be above 0, and is ", limit, ".");
  const torch::NoGradGuard no_grad;
  for (const auto &list : detail::gradients_of(parameters)) {
    at::_foreach_clamp_min_(list, -limit);
    at::_foreach_clamp_max_(list, limit);
  }
}

} // namespace nntidy
