#include "trial.h"
#include "../state/optimizer_state.h"
#include "../state/scripted.h"
#include "../state/tensors.h"

#include <ATen/MemoryOverlap.h>
#include <torch/optim/lbfgs.h>
#include <torch/utils.h>

namespace nntidy::detail {

// It delegates, so that the destructor runs if a copy finds no memory.
Trial::Trial(ModuleRef model, const Optimizers &optimizers) : Trial() {
  for (const auto &generator : global_generators({model}))
    generators_.emplace_back(generator.value(), get_state(generator.value()));
  for (const TensorEntry &entry : tensors_of(model))
    keep(entry.tensor);
  for (const ModuleEntry &entry : modules_of(model))
    if (const auto *script = dynamic_cast<const ScriptStandIn *>(entry.module))
      rebinds_.push_back(script->keep_attributes());
  for (torch::optim::Optimizer *optimizer : optimizers.all) {
    if (auto *own = dynamic_cast<Stateful *>(optimizer))
      own_states_.emplace_back(own, to_bytes(own->state_dict()));
    States copies;
    for (const at::Tensor &parameter : parameters_of(*optimizer)) {
      keep(parameter);
      if (auto copy = clone_state(*optimizer, parameter))
        copies[identity(parameter)] = std::move(copy);
    }
    states_.emplace_back(optimizer,
                         std::exchange(optimizer->state(), std::move(copies)));
  }
}

Trial::~Trial() {
  const torch::NoGradGuard no_grad;
  for (auto &[id, kept] : tensors_) {
    // A buffer may have been resized, and one that is expanded cannot be
    // written.
    if (kept.tensor.sizes() != kept.value.sizes())
      kept.tensor.set_data(kept.value);
    else if (at::has_internal_overlap(kept.tensor) != at::MemOverlap::Yes &&
             !kept.tensor.is_inference())
      kept.tensor.copy_(kept.value);
    kept.tensor.mutable_grad() = kept.gradient;
  }
  for (const auto &rebind : rebinds_)
    rebind();
  for (; !states_.empty(); states_.pop_back())
    states_.back().first->state() = std::move(states_.back().second);
  for (const auto &[own, bytes] : own_states_)
    own->load_state_dict(from_bytes(bytes));
  for (const auto &[generator, state] : generators_)
    set_state(generator, state);
}

void Trial::keep(const at::Tensor &tensor) {
  if (tensors_.contains(identity(tensor)))
    return;
  Kept &kept =
      tensors_
          .emplace(identity(tensor), Kept{tensor, tensor.detach().clone(), {}})
          .first->second;
  std::swap(kept.gradient, kept.tensor.mutable_grad());
}

bool Trial::changed(const at::Tensor &tensor) const {
  return !tensors_.at(identity(tensor)).value.equal(tensor);
}

void step_optimizer(torch::optim::Optimizer &optimizer,
                    const std::function<at::Tensor()> &loss) {
  if (!dynamic_cast<torch::optim::LBFGS *>(&optimizer)) {
    optimizer.step();
    return;
  }
  optimizer.step([&] {
    optimizer.zero_grad();
    at::Tensor value = loss();
    value.backward();
    return value;
  });
}

} // namespace nntidy::detail
