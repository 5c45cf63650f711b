// What all schedulers share.
#include "../state/fingerprint.h"
#include "../state/optimizer_state.h"
#include "../state/text.h"
#include "gradients.h"

#include <nntidy/schedulers.h>
#include <torch/optim/sgd.h>

namespace nntidy {
namespace {

std::vector<int64_t> weights_of(const torch::optim::Optimizer &optimizer) {
  const auto parameters = detail::parameters_of(optimizer);
  detail::check_not_empty(parameters);
  return detail::fingerprints_of(parameters);
}

} // namespace

Scheduler::Scheduler(torch::optim::Optimizer &optimizer, std::string kind,
                     Value::Dict arguments)
    : optimizer_(optimizer), kind_(std::move(kind)),
      arguments_(std::move(arguments)), base_lrs_(detail::rates_of(optimizer)),
      weights_before_(weights_of(optimizer)),
      states_before_(optimizer.state().size()),
      skips_before_(detail::skipped_steps()) {}

void Scheduler::start() { advance_to(0); }

void Scheduler::step() { advance_to(steps_ + 1); }

// LibTorch's optimizers have no hook, and not all count their steps. So this
// looks for the traces of a step, and is silent when one might have left none.
void Scheduler::warn_if_early() {
  const std::vector<int64_t> before = std::exchange(weights_before_, {});
  if (before.empty() || optimizer_.state().size() != states_before_ ||
      detail::skipped_steps() != skips_before_)
    return;
  const bool first_step_leaves_state =
      states_before_ == 0 && !dynamic_cast<torch::optim::SGD *>(&optimizer_);
  const bool step_would_show =
      std::ranges::min(detail::rates_of(optimizer_)) >= 1e-6;
  if ((first_step_leaves_state || step_would_show) &&
      before == weights_of(optimizer_)) {
    TORCH_WARN("nntidy::", kind_,
               " was stepped before its optimizer, so the first learning "
               "rate is skipped. Call optimizer.step() first.");
  }
}

void Scheduler::advance_to(int64_t step) {
  std::vector<double> rates = detail::rates_of(optimizer_);
  TORCH_CHECK(rates.size() == base_lrs_.size(), "The optimizer had ",
              base_lrs_.size(),
              " groups when its scheduler was built, and has ", rates.size(),
              ". Build the scheduler after the groups.");
  if (step > 0)
    warn_if_early();
  for (size_t i = 0; i < rates.size(); ++i)
    rates[i] = rate(step, i, rates[i], base_lrs_[i]);
  apply(step, rates);
}

void Scheduler::apply(int64_t step, const std::vector<double> &rates) {
  for (size_t i = 0; i < rates.size(); ++i) {
    auto &options = optimizer_.param_groups().at(i).options();
    adjust(step, options);
    options.set_lr(rates[i]);
  }
  last_lrs_ = rates;
  steps_ = step;
}

Value Scheduler::state_dict() const {
  // Another scheduler may have scaled the rates since this one gave them.
  return Value::Dict{
      {"type", kind_},         {"arguments", arguments_},
      {"steps", steps_},       {"base_lrs", base_lrs_},
      {"last_lrs", last_lrs_}, {"lrs", detail::rates_of(optimizer_)}};
}

void Scheduler::load_state_dict(const Value &state) {
  TORCH_CHECK(state["type"].as_string() == kind_, "It was saved from ",
              state["type"].as_string(), ", and this scheduler is ", kind_,
              ".");
  detail::check_settings("scheduler", state["arguments"], arguments_);
  const auto rates = [&](const char *key) {
    std::vector<double> each;
    for (const Value &rate : state[key].as_list())
      each.push_back(rate.as_double());
    TORCH_CHECK(each.size() == base_lrs_.size(), "It was saved with ",
                each.size(), " parameter groups, and this optimizer has ",
                base_lrs_.size(), ".");
    return each;
  };
  auto base = rates("base_lrs"), last = rates("last_lrs");
  const int64_t steps = state["steps"].as_int();
  TORCH_CHECK(steps >= 0, "It has taken ", steps, " steps.");
  apply(steps, rates("lrs"));
  base_lrs_ = std::move(base);
  last_lrs_ = std::move(last);
  weights_before_.clear();
}

} // namespace nntidy
