#include "fit_checks.h"
#include "../files/destination.h"
#include "../files/explaining.h"
#include "../parallel/replicas.h"
#include "../state/optimizer_state.h"
#include "../state/tensors.h"
#include "../state/text.h"

namespace nntidy::detail {
namespace {

void check_ownership(ModuleRef model,
                     const torch::optim::Optimizer &optimizer) {
  const auto parameters = parameters_of(optimizer);
  check_not_empty(parameters);
  const auto owned = owned_by(optimizer);
  TORCH_CHECK(owned.size() == parameters.size(),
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

/// Those that decide when the ranks wait for each other.
Value shared_options(const FitPasses &passes, const FitOptions &options) {
  const auto given = [](bool is) { return is ? "given" : "not given"; };
  return Value::Dict{{"epochs", options.epochs},
                     {"max_steps", options.max_steps.value_or(0)},
                     {"accumulate", options.accumulate},
                     {"patience", options.patience.value_or(0)},
                     {"monitor", options.monitor},
                     {"checkpoint_every", options.checkpoint_every},
                     {"validate_every", options.validate_every},
                     {"keep_checkpoints", options.keep_checkpoints},
                     {"validation", given(passes.validation)},
                     {"checkpoint", given(!options.checkpoint.empty())},
                     {"best", given(!options.best.empty())},
                     {"tensorboard", given(!options.tensorboard.empty())}};
}

std::vector<at::Tensor> parameters_of_all(const Updates &updates) {
  std::vector<at::Tensor> all;
  for (const Update &update : updates)
    std::ranges::copy(parameters_of(update.optimizer()),
                      std::back_inserter(all));
  return all;
}

} // namespace

void check_fit_options(ModuleRef model, const FitPasses &passes,
                       const FitOptions &options) {
  TORCH_CHECK(options.epochs > 0, "epochs must be at least 1, and is ",
              options.epochs, ".");
  TORCH_CHECK(options.log_every > 0, "log_every must be at least 1, and is ",
              options.log_every, ".");
  TORCH_CHECK(options.patience.value_or(1) > 0, "patience must be at least 1.");
  TORCH_CHECK(options.max_steps.value_or(1) > 0,
              "max_steps must be at least 1.");
  TORCH_CHECK(options.validate_every >= 0 && options.keep_checkpoints >= 0,
              "validate_every and keep_checkpoints cannot be negative.");
  TORCH_CHECK(options.checkpoint_every <= 0 || !options.checkpoint.empty(),
              "checkpoint_every needs a path in checkpoint.");
  TORCH_CHECK(options.keep_checkpoints == 0 || !options.checkpoint.empty(),
              "keep_checkpoints needs a path in checkpoint.");
  TORCH_CHECK(
      !passes.share_a_source ||
          (!options.max_steps && options.validate_every == 0),
      "Validation in the middle of an epoch needs a loader of its own.");
  if (options.average) {
    std::unordered_set<void *> own;
    for (const at::Tensor &parameter : unique_parameters(model))
      own.insert(identity(parameter));
    TORCH_CHECK(
        own.contains(identity(unique_parameters(options.average->model())[0])),
        "The average belongs to another model.");
  }
  const auto file_of = [](const std::filesystem::path &path) {
    return path.empty()
               ? path
               : explaining("write", path, [&] { return follow_links(path); });
  };
  const auto best = file_of(options.best), run = file_of(options.checkpoint);
  TORCH_CHECK(best.empty() || best != run,
              "best and checkpoint name the same file. Give each its own.");
  if (ProcessGroup *group = passes.train.group())
    check_ranks_agree(*group, "options of fit",
                      shared_options(passes, options));
}

void check_updates(ModuleRef model, const Updates &updates,
                   const FitPasses &passes, const FitOptions &options) {
  const size_t steps = passes.steps;
  TORCH_CHECK(updates.size() == steps && steps > 0,
              "Each update needs one step, "
              "and there are ",
              steps, " for ", updates.size(), ".");
  std::set<std::string> names;
  for (const Update &update : updates) {
    TORCH_CHECK(names.insert(update.options().name).second,
                "Two updates have the name '", update.options().name,
                "'. Give each its own.");
    const bool searches =
        dynamic_cast<torch::optim::LBFGS *>(&update.optimizer());
    TORCH_CHECK(!searches || !passes.train.group(),
                "LBFGS decides by its own loss how often to compute it, so the "
                "ranks would fall out of step. Use one process.");
    TORCH_CHECK(
        !searches || typeid(update) != typeid(Update),
        "fit cannot step LBFGS, which computes its own loss. Give it an "
        "Update of your own, which overrides run.");
    check_ownership(model, update.optimizer());
  }
  const auto all = parameters_of_all(updates);
  TORCH_CHECK(
      options.accumulate == 1 || without_repeats(all).size() == all.size(),
      "Two optimizers have the same parameter, so accumulating would mix "
      "their gradients. Give it to one, or leave accumulate at 1.");
  const auto takes_all = [](const Update &update) {
    return update.options().every == 1;
  };
  TORCH_CHECK(
      std::ranges::any_of(updates, takes_all),
      "Some batches would train nothing. One update must have every = 1.");
}

const Mean &loss_to_train_on(const Scores &scores) {
  const Mean *loss = scores.find("loss");
  TORCH_CHECK(loss, "The step gives ", some_of(scores.keys()),
              ", and fit trains on 'loss'.");
  TORCH_CHECK(loss->value.requires_grad(),
              "The loss has no graph. nntidy::audit tells more.");
  return *loss;
}

void warn_if_unowned(ModuleRef model, const Updates &updates) {
  std::unordered_set<void *> owned;
  for (const Update &update : updates)
    owned.merge(owned_by(update.optimizer()));
  std::vector<std::string> keys;
  // With several updates, each loss reaches only its optimizer's parameters.
  for (const TensorEntry &entry : tensors_of(model))
    if (entry.is_parameter && !owned.contains(identity(entry.tensor)) &&
        (updates.size() > 1 ? entry.tensor.requires_grad()
                            : entry.tensor.grad().defined()))
      keys.push_back(entry.key);
  if (keys.empty())
    return;
  if (updates.size() > 1) {
    TORCH_WARN("No optimizer has ", some_of(keys),
               ". Give them to one, or freeze them.");
  } else {
    TORCH_WARN("The optimizer does not have ", some_of(keys),
               ", which the loss trains. Build it after the last layer is "
               "added or replaced, or freeze them.");
  }
}

void check_weights_finite(const Updates &updates, int64_t step) {
  std::vector<at::Tensor> extremes;
  for (const at::Tensor &parameter : parameters_of_all(updates))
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
