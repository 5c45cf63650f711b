// The formula of each schedule.
#include "../state/optimizer_fields.h"

#include <nntidy/schedulers.h>

#include <numbers>

namespace nntidy {

using torch::optim::Optimizer;

StepLR::StepLR(Optimizer &optimizer, int64_t step_size, double gamma)
    : Scheduler(optimizer, "StepLR",
                {{"step_size", step_size}, {"gamma", gamma}}),
      step_size_(step_size), gamma_(gamma) {
  TORCH_CHECK(step_size > 0, "step_size must be at least 1, and is ", step_size,
              ".");
  start();
}

double StepLR::rate(int64_t step, size_t, double now, double) const {
  return step > 0 && step % step_size_ == 0 ? now * gamma_ : now;
}

MultiStepLR::MultiStepLR(Optimizer &optimizer, std::vector<int64_t> milestones,
                         double gamma)
    : Scheduler(optimizer, "MultiStepLR",
                {{"milestones", milestones}, {"gamma", gamma}}),
      milestones_(std::move(milestones)), gamma_(gamma) {
  start();
}

double MultiStepLR::rate(int64_t step, size_t, double now, double) const {
  return now * std::pow(gamma_, std::ranges::count(milestones_, step));
}

LinearLR::LinearLR(Optimizer &optimizer, double start_factor, double end_factor,
                   int64_t total_iters)
    : Scheduler(optimizer, "LinearLR",
                {{"start_factor", start_factor},
                 {"end_factor", end_factor},
                 {"total_iters", total_iters}}),
      start_(start_factor), end_(end_factor), length_(total_iters) {
  TORCH_CHECK(start_ > 0 && start_ <= 1,
              "start_factor must be above 0 and at most 1, and is ", start_,
              ".");
  TORCH_CHECK(end_ >= 0 && end_ <= 1, "end_factor must be from 0 to 1, and is ",
              end_, ".");
  TORCH_CHECK(length_ > 0, "total_iters must be at least 1, and is ", length_,
              ".");
  start();
}

double LinearLR::rate(int64_t step, size_t, double now, double) const {
  if (step == 0)
    return now * start_;
  const double rise = end_ - start_;
  return step > length_
             ? now
             : now * (1 + rise / (length_ * start_ + (step - 1) * rise));
}

CosineAnnealingLR::CosineAnnealingLR(Optimizer &optimizer, int64_t t_max,
                                     double eta_min)
    : Scheduler(optimizer, "CosineAnnealingLR",
                {{"t_max", t_max}, {"eta_min", eta_min}}),
      length_(t_max), floor_(eta_min) {
  TORCH_CHECK(t_max > 0, "t_max must be at least 1, and is ", t_max, ".");
  start();
}

double CosineAnnealingLR::rate(int64_t step, size_t, double now,
                               double base) const {
  const auto height = [&](int64_t at) {
    return 1 + std::cos(std::numbers::pi * at / length_);
  };
  if (step == 0)
    return now;
  // No factor leads up from the bottom.
  if ((step - 1 - length_) % (2 * length_) == 0)
    return now +
           (base - floor_) * (1 - std::cos(std::numbers::pi / length_)) / 2;
  return height(step) / height(step - 1) * (now - floor_) + floor_;
}

OneCycleLR::OneCycleLR(Optimizer &optimizer, double max_lr, int64_t total_steps,
                       OneCycleOptions options)
    : OneCycleLR(optimizer,
                 std::vector(optimizer.param_groups().size(), max_lr),
                 total_steps, options) {}

OneCycleLR::OneCycleLR(Optimizer &optimizer, std::vector<double> max_lrs,
                       int64_t total_steps, OneCycleOptions options)
    : Scheduler(optimizer, "OneCycleLR",
                {{"max_lr", max_lrs},
                 {"total_steps", total_steps},
                 {"pct_start", options.pct_start},
                 {"linear",
                  options.anneal_strategy == OneCycleOptions::Anneal::Linear},
                 {"cycle_momentum", options.cycle_momentum},
                 {"base_momentum", options.base_momentum},
                 {"max_momentum", options.max_momentum},
                 {"div_factor", options.div_factor},
                 {"final_div_factor", options.final_div_factor},
                 {"three_phase", options.three_phase}}),
      peaks_(std::move(max_lrs)), length_(total_steps), options_(options) {
  TORCH_CHECK(peaks_.size() == optimizer.param_groups().size(), "There are ",
              peaks_.size(), " rates for ", optimizer.param_groups().size(),
              " groups.");
  TORCH_CHECK(length_ > 0, "total_steps must be at least 1, and is ", length_,
              ".");
  TORCH_CHECK(options.pct_start >= 0 && options.pct_start <= 1,
              "pct_start must be from 0 to 1, and is ", options.pct_start, ".");
  TORCH_CHECK(options.div_factor > 0 && options.final_div_factor > 0,
              "div_factor and final_div_factor must be above 0.");
  start();
}

double OneCycleLR::cycle(int64_t step, double first, double peak,
                         double last) const {
  TORCH_CHECK(
      step <= length_, "OneCycleLR has ", length_,
      " steps, and was asked for step ", step,
      ". Step it once for each update, and count those in total_steps.");
  const auto between = [&](double from, double to, double begin, double end) {
    // Python divides by zero in a phase of no length.
    const double part = end == begin ? 1 : (step - begin) / (end - begin);
    if (options_.anneal_strategy == OneCycleOptions::Anneal::Linear)
      return (to - from) * part + from;
    return to + (from - to) / 2 * (std::cos(std::numbers::pi * part) + 1);
  };
  const double top = options_.pct_start * length_ - 1;
  if (step <= top)
    return between(first, peak, 0, top);
  if (!options_.three_phase)
    return between(peak, last, top, length_ - 1);
  return step <= 2 * top ? between(peak, first, top, 2 * top)
                         : between(first, last, 2 * top, length_ - 1);
}

double OneCycleLR::rate(int64_t step, size_t group, double, double) const {
  const double first = peaks_[group] / options_.div_factor;
  return cycle(step, first, peaks_[group], first / options_.final_div_factor);
}

void OneCycleLR::adjust(int64_t step,
                        torch::optim::OptimizerOptions &options) const {
  if (!options_.cycle_momentum)
    return;
  double *momentum = nullptr;
  detail::visit_stock_options(options, [&](auto &typed) {
    if constexpr (requires { typed.momentum(); })
      momentum = &typed.momentum();
    else if constexpr (requires { typed.betas(); })
      momentum = &std::get<0>(typed.betas());
  });
  TORCH_CHECK(momentum, "This optimizer has no momentum that nntidy knows. "
                        "Pass {.cycle_momentum = false}.");
  *momentum = cycle(step, options_.max_momentum, options_.base_momentum,
                    options_.max_momentum);
}

void OneCycleLR::take_levels_of(const OneCycleLR &later) {
  const auto levels = [](auto &each) {
    return std::tie(each.peaks_, each.options_.div_factor,
                    each.options_.final_div_factor);
  };
  const auto momenta = [](auto &each) {
    return std::tie(each.options_.base_momentum, each.options_.max_momentum);
  };
  if (levels(*this) != levels(later)) {
    TORCH_WARN("As in Python, each OneCycleLR of a SequentialLR takes the "
               "max_lr and the factors of the last one.");
  }
  levels(*this) = levels(later);
  if (later.options_.cycle_momentum)
    momenta(*this) = momenta(later);
}

SequentialLR::SequentialLR(
    Optimizer &optimizer,
    std::vector<std::reference_wrapper<Scheduler>> schedules,
    std::vector<int64_t> milestones)
    : Scheduler(optimizer, "SequentialLR", Value::Dict()),
      schedules_(std::move(schedules)), milestones_(std::move(milestones)) {
  TORCH_CHECK(schedules_.size() == milestones_.size() + 1,
              "There must be a milestone between each two "
              "schedules, and there are ",
              milestones_.size(), " for ", schedules_.size(), ".");
  milestones_.insert(milestones_.begin(), 0);
  TORCH_CHECK(std::ranges::adjacent_find(milestones_, std::greater_equal()) ==
                  milestones_.end(),
              "The milestones must rise, from 1 or more.");
  Value::List parts;
  for (const Scheduler &schedule : schedules_) {
    TORCH_CHECK(&schedule.optimizer_ == &optimizer,
                "A schedule belongs to another optimizer.");
    parts.emplace_back(Value::Dict{{schedule.kind_, schedule.arguments_}});
  }
  arguments_ = Value::Dict{{"starts", milestones_}, {"schedules", parts}};
  base_lrs_ = schedules_.front().get().base_lrs_;
  find_cycles();
  start();
}

// Python's OneCycleLR keeps its numbers in the optimizer's groups, where they
// replace those of the schedules before it.
void SequentialLR::find_cycles() {
  std::vector<OneCycleLR *> cycles;
  std::vector<double> starts;
  for (Scheduler &schedule : schedules_) {
    if (auto *cycle = dynamic_cast<OneCycleLR *>(&schedule)) {
      cycles.push_back(cycle);
      starts = cycle->peaks_;
      for (double &start : starts)
        start /= cycle->options_.div_factor;
    }
    cycle_starts_.push_back(starts);
  }
  for (OneCycleLR *cycle : cycles)
    cycle->take_levels_of(*cycles.back());
}

size_t SequentialLR::turn(int64_t step) const {
  return std::ranges::upper_bound(milestones_, step) - milestones_.begin() - 1;
}

std::optional<int64_t> SequentialLR::total_steps() const {
  const std::optional<int64_t> last = schedules_.back().get().total_steps();
  return last ? *last + milestones_.back() : last;
}

double SequentialLR::rate(int64_t step, size_t group, double now,
                          double base) const {
  const size_t index = turn(step);
  const auto &starts = step == 0 ? cycle_starts_.back() : cycle_starts_[index];
  if (!starts.empty())
    base = starts[group];
  const int64_t own_step = step - milestones_[index];
  return schedules_[index].get().rate(own_step, group,
                                      own_step == 0 ? base : now, base);
}

void SequentialLR::adjust(int64_t step,
                          torch::optim::OptimizerOptions &options) const {
  const size_t index = turn(step);
  schedules_[index].get().adjust(step - milestones_[index], options);
}

} // namespace nntidy
