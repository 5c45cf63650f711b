#include "../audit/trial.h"
#include "../state/optimizer_state.h"

#include <nntidy/overfit.h>

namespace nntidy {

Overfit overfit_one_batch(ModuleRef model, torch::optim::Optimizer &optimizer,
                          const std::function<torch::Tensor()> &loss,
                          const OverfitOptions &options) {
  TORCH_CHECK(options.steps > 1,
              "The check needs at least 2 steps, and was given ", options.steps,
              ".");
  detail::check_not_empty(detail::parameters_of(optimizer));
  const detail::Trial trial(model, optimizer);
  Overfit result;
  for (int64_t step = 0; step < options.steps; ++step) {
    optimizer.zero_grad();
    const torch::Tensor value = loss();
    result.losses.push_back(value.item<double>());
    if (!std::isfinite(result.losses.back()) || !value.requires_grad())
      return result;
    value.backward();
    detail::step_optimizer(optimizer, loss);
  }
  result.passed = result.losses.back() >= 0 &&
                  result.losses.back() <= options.share * result.losses.front();
  return result;
}

std::ostream &operator<<(std::ostream &out, const Overfit &result) {
  if (!result.losses.empty())
    out << "The loss went from " << result.losses.front() << " to "
        << result.losses.back() << " in " << result.losses.size() << " steps. ";
  if (!result.losses.empty() && result.losses.back() < 0)
    return out << "A negative loss has no floor to judge it by. If this one "
                  "should not be negative, see that "
                  "nll_loss gets the result of log_softmax.";
  return out << (result.passed ? "The model can learn one batch."
                               : "The model did not learn one batch. Run "
                                 "nntidy::audit; if that is "
                                 "clean, try another learning rate, and turn "
                                 "dropout and label "
                                 "smoothing off.");
}

} // namespace nntidy
