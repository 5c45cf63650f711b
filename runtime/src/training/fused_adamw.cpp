#include "../state/identity.h"
#include "../state/optimizer_state.h"

#include <nntidy/optim.h>
#include <torch/utils.h>

namespace nntidy {
namespace {

using torch::optim::AdamWOptions;
using torch::optim::AdamWParamState;

/// The operands of one kernel.
struct FusedCall {
  std::vector<at::Tensor> parameters, gradients, averages, squares, peaks;
};

/// The kernel walks all its tensors' memory in step, so they need one layout.
at::Tensor laid_out_as(const at::Tensor &parameter, const at::Tensor &tensor) {
  if (!tensor.defined())
    return at::zeros_like(parameter);
  if (tensor.strides() == parameter.strides() &&
      tensor.dtype() == parameter.dtype() &&
      tensor.device() == parameter.device())
    return tensor;
  return at::empty_like(parameter).copy_(tensor);
}

void add_operands(FusedCall &call, const at::Tensor &parameter,
                  AdamWParamState &state, bool amsgrad) {
  const auto add = [&](std::vector<at::Tensor> &list,
                       const at::Tensor &tensor) {
    list.push_back(tensor.is_complex() ? at::view_as_real(tensor) : tensor);
  };
  add(call.parameters, parameter);
  add(call.gradients, laid_out_as(parameter, parameter.grad()));
  add(call.averages, state.exp_avg() = laid_out_as(parameter, state.exp_avg()));
  add(call.squares,
      state.exp_avg_sq() = laid_out_as(parameter, state.exp_avg_sq()));
  if (amsgrad)
    add(call.peaks, state.max_exp_avg_sq() =
                        laid_out_as(parameter, state.max_exp_avg_sq()));
}

} // namespace

FusedAdamW::FusedAdamW(std::vector<torch::Tensor> parameters,
                       AdamWOptions options)
    : AdamW(detail::without_repeats(std::move(parameters)),
            std::move(options)) {
  detail::check_not_empty(param_groups_.front().params());
}

FusedAdamW::FusedAdamW(
    const std::vector<torch::optim::OptimizerParamGroup> &groups,
    AdamWOptions options)
    : AdamW(std::vector<torch::optim::OptimizerParamGroup>(),
            std::move(options)) {
  for (const auto &group : groups)
    add_group(*this, detail::without_repeats(group.params()),
              group.has_options() ? group.options() : defaults());
  detail::check_not_empty(detail::parameters_of(*this));
}

torch::Tensor FusedAdamW::step(LossClosure closure) {
  torch::Tensor loss;
  if (closure) {
    const torch::AutoGradMode with_gradients(true);
    loss = closure();
  }
  const torch::NoGradGuard no_grad;
  for (auto &group : param_groups_) {
    const auto &options = dynamic_cast<const AdamWOptions &>(group.options());
    std::map<
        std::tuple<c10::DeviceType, c10::DeviceIndex, at::ScalarType, int64_t>,
        FusedCall>
        calls;
    for (const at::Tensor &parameter : group.params()) {
      if (!parameter.grad().defined())
        continue;
      TORCH_CHECK(!parameter.grad().is_sparse() &&
                      parameter.is_non_overlapping_and_dense(),
                  "FusedAdamW takes no sparse gradient, and no parameter that "
                  "is a view with gaps (",
                  Value(parameter), ").");
      auto &kept = state_[detail::identity(parameter)];
      if (!kept)
        kept = std::make_unique<AdamWParamState>();
      auto &state = dynamic_cast<AdamWParamState &>(*kept);
      add_operands(calls[{parameter.device().type(), parameter.device().index(),
                          parameter.scalar_type(), ++state.step()}],
                   parameter, state, options.amsgrad());
    }
    for (const auto &[key, call] : calls) {
      // Filled on the device, since a copy from the host would wait for it.
      const std::vector steps(
          call.parameters.size(),
          at::full({}, std::get<int64_t>(key),
                   call.parameters[0].options().dtype(at::kFloat)));
      const auto [beta1, beta2] = options.betas();
      at::_fused_adamw_(call.parameters, call.gradients, call.averages,
                        call.squares, call.peaks, steps, options.lr(), beta1,
                        beta2, options.weight_decay(), options.eps(),
                        options.amsgrad(), /*maximize=*/false);
    }
  }
  return loss;
}

} // namespace nntidy
