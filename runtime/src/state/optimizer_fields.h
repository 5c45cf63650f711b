// The options and the state of LibTorch's optimizers, by Python's names.
#pragma once

#include <torch/optim.h>

namespace nntidy::detail {

template <typename T, typename... Types>
concept one_of = (std::is_same_v<T, Types> || ...);

/// Calls `visit(name, reference)` on each field.
template <typename Fields, typename Visit>
void visit_fields(Fields &self, const Visit &visit) {
  using namespace torch::optim;
#define NNTIDY_FIELD(name) visit(#name, self.name())
  if constexpr (std::is_base_of_v<OptimizerOptions, Fields>) {
    NNTIDY_FIELD(lr);
    if constexpr (!one_of<Fields, LBFGSOptions>)
      NNTIDY_FIELD(weight_decay);
  }
  if constexpr (one_of<Fields, SGDOptions>) {
    NNTIDY_FIELD(momentum);
    NNTIDY_FIELD(dampening);
    NNTIDY_FIELD(nesterov);
  } else if constexpr (one_of<Fields, SGDParamState>) {
    NNTIDY_FIELD(momentum_buffer);
  } else if constexpr (one_of<Fields, AdamOptions, AdamWOptions>) {
    NNTIDY_FIELD(betas);
    NNTIDY_FIELD(eps);
    NNTIDY_FIELD(amsgrad);
  } else if constexpr (one_of<Fields, AdamParamState, AdamWParamState>) {
    NNTIDY_FIELD(step);
    NNTIDY_FIELD(exp_avg);
    NNTIDY_FIELD(exp_avg_sq);
    NNTIDY_FIELD(max_exp_avg_sq);
  } else if constexpr (one_of<Fields, AdagradOptions>) {
    NNTIDY_FIELD(lr_decay);
    NNTIDY_FIELD(initial_accumulator_value);
    NNTIDY_FIELD(eps);
  } else if constexpr (one_of<Fields, AdagradParamState>) {
    NNTIDY_FIELD(step);
    NNTIDY_FIELD(sum);
  } else if constexpr (one_of<Fields, RMSpropOptions>) {
    NNTIDY_FIELD(alpha);
    NNTIDY_FIELD(eps);
    NNTIDY_FIELD(momentum);
    NNTIDY_FIELD(centered);
  } else if constexpr (one_of<Fields, RMSpropParamState>) {
    NNTIDY_FIELD(step);
    NNTIDY_FIELD(square_avg);
    NNTIDY_FIELD(momentum_buffer);
    NNTIDY_FIELD(grad_avg);
  } else if constexpr (one_of<Fields, LBFGSOptions>) {
    NNTIDY_FIELD(max_iter);
    NNTIDY_FIELD(max_eval);
    NNTIDY_FIELD(tolerance_grad);
    NNTIDY_FIELD(tolerance_change);
    NNTIDY_FIELD(history_size);
    NNTIDY_FIELD(line_search_fn);
  } else {
    NNTIDY_FIELD(func_evals);
    NNTIDY_FIELD(n_iter);
    NNTIDY_FIELD(t);
    NNTIDY_FIELD(prev_loss);
    NNTIDY_FIELD(d);
    NNTIDY_FIELD(H_diag);
    NNTIDY_FIELD(prev_flat_grad);
    NNTIDY_FIELD(old_dirs);
    NNTIDY_FIELD(old_stps);
    NNTIDY_FIELD(ro);
    NNTIDY_FIELD(al);
  }
#undef NNTIDY_FIELD
}

/// Calls `visit` on `options` as its own class, if that is one of LibTorch's.
template <typename Visit>
bool visit_stock_options(torch::optim::OptimizerOptions &options,
                         const Visit &visit) {
  using namespace torch::optim;
  const auto attempt = [&]<typename Options>(Options *typed) {
    if (typed)
      visit(*typed);
    return typed != nullptr;
  };
  return attempt(dynamic_cast<SGDOptions *>(&options)) ||
         attempt(dynamic_cast<AdamOptions *>(&options)) ||
         attempt(dynamic_cast<AdamWOptions *>(&options)) ||
         attempt(dynamic_cast<AdagradOptions *>(&options)) ||
         attempt(dynamic_cast<RMSpropOptions *>(&options)) ||
         attempt(dynamic_cast<LBFGSOptions *>(&options));
}

} // namespace nntidy::detail
