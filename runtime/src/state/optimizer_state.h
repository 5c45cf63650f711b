// An optimizer as a value, by the names of its parameters.
#pragma once

#include <nntidy/value.h>

#include <torch/optim/optimizer.h>

#include <unordered_set>

namespace nntidy::detail {

using ParamState = torch::optim::OptimizerParamState;

/// What it owns, in order, and as often as it owns it.
std::vector<at::Tensor> parameters_of(const torch::optim::Optimizer &optimizer);

/// The `identity` of each of those.
std::unordered_set<void *> owned_by(const torch::optim::Optimizer &optimizer);

/// Each group's learning rate.
std::vector<double> rates_of(const torch::optim::Optimizer &optimizer);

/// LibTorch takes an empty list of parameters, and then trains nothing.
void check_not_empty(const std::vector<at::Tensor> &parameters);

/// Throws unless it has as many groups as were `saved`.
void check_group_count(const torch::optim::Optimizer &optimizer, size_t saved);

/// Its `type` and `defaults` as `save_optimizer` gives them, and as `state` the
/// fields of one parameter before its first step.
Value blank_optimizer(torch::optim::Optimizer &optimizer);

/// Throws if it owns a tensor that is not among `parameters`.
Value save_optimizer(torch::optim::Optimizer &optimizer,
                     const StateDict &parameters);

/// Throws if `saved` does not fit, and changes nothing. The result does the
/// load.
std::function<void()> prepare_load(torch::optim::Optimizer &optimizer,
                                   const StateDict &parameters,
                                   const Value &saved);

/// The fields of what one of LibTorch's optimizers keeps for `parameter`. Empty
/// if it keeps nothing, or is of another class.
Value::Dict state_of(torch::optim::Optimizer &optimizer,
                     const at::Tensor &parameter);

/// A copy of that which shares no tensor with it, or null.
std::unique_ptr<ParamState> clone_state(torch::optim::Optimizer &optimizer,
                                        const at::Tensor &parameter);

} // namespace nntidy::detail
