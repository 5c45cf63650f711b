#include "fit_checks.h"
#include "../files/destination.h"
#include "../files/explaining.h"
#include "../state/optimizer_state.h"
#include "../state/tensors.h"
#include "../state/text.h"

namespace nntidy::detail {

void check_fit_options(torch::optim::Optimizer &optimizer,
                       const FitOptions &options) {
  TORCH_CHECK(options.epochs > 0, "epochs must be at least 1, and is ",
              options.epochs, ".");
  TORCH_CHECK(options.log_every > 0, "log_every must be at least 1, and is ",
              options.log_every, ".");
  TORCH_CHECK(options.patience.value_or(1) > 0, "patience must be at least 1.");
  TORCH_CHECK(options.checkpoint_every <= 0 || !options.checkpoint.empty(),
              "checkpoint_every needs a path in checkpoint.");
  const auto file_of = [](const std::filesystem::path &path) {
    return path.empty()
               ? path
               : explaining("write", path, [&] { return follow_links(path); });
  };
  const auto best = file_of(options.best), run = file_of(options.checkpoint);
  TORCH_CHECK(best.empty() || best != run,
              "best and checkpoint name the same file. Give each its own.");
  for (const Scheduler *scheduler :
       {options.scheduler, options.epoch_scheduler})
    TORCH_CHECK(!scheduler || &scheduler->optimizer() == &optimizer,
                "The scheduler belongs to another optimizer.");
  TORCH_CHECK(!dynamic_cast<torch::optim::LBFGS *>(&optimizer),
              "fit cannot step LBFGS, which computes its own loss. Write that "
              "loop yourself.");
}

void check_fit_files(const FitOptions &options) {
  for (const std::filesystem::path &path : {options.checkpoint, options.best})
    if (!path.empty())
      explaining("write", path, [&] { destination_of(path); });
}

void check_ownership(ModuleRef model,
                     const torch::optim::Optimizer &optimizer) {
  const auto owned = owned_by(optimizer);
  TORCH_CHECK(owned.size() == parameters_of(optimizer).size(),
              "The optimizer has a tensor twice, and would step it twice. "
              "Build it from "
              "nntidy::unique_parameters(model).");
  const auto is_trained = [&](const at::Tensor &each) {
    return each.requires_grad() && owned.contains(identity(each));
  };
  TORCH_CHECK(std::ranges::any_of(unique_parameters(model), is_trained),
              "The optimizer has none of the model's trainable parameters. "
              "nntidy::audit tells more.");
}

void warn_if_unowned(ModuleRef model,
                     const torch::optim::Optimizer &optimizer) {
  const auto owned = owned_by(optimizer);
  std::vector<std::string> keys;
  for (const TensorEntry &entry : tensors_of(model))
    if (entry.is_parameter && entry.tensor.grad().defined() &&
        !owned.contains(identity(entry.tensor)))
      keys.push_back(entry.key);
  if (!keys.empty()) {
    TORCH_WARN("The optimizer does not have ", some_of(keys),
               ", which the loss trains. Build it after the last layer is "
               "added or replaced, or freeze them.");
  }
}

void check_weights_finite(const torch::optim::Optimizer &optimizer,
                          int64_t step) {
  std::vector<at::Tensor> extremes;
  for (const at::Tensor &parameter : parameters_of(optimizer))
    if (parameter.requires_grad() && parameter.numel() > 0) {
      const auto extreme = parameter.detach().abs().max();
      extremes.push_back(extremes.empty() ? extreme
                                          : extreme.to(extremes[0].device()));
    }
  TORCH_CHECK(extremes.empty() ||
                  at::stack(extremes).isfinite().all().item<bool>(),
              "A weight is not finite after ", step,
              " updates, and was not saved. nntidy::audit names the gradients "
              "that are not finite.");
}

} // namespace nntidy::detail
