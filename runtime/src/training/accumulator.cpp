#include "../parallel/reducer.h"
#include "../state/optimizer_state.h"
#include "gradients.h"

#include <nntidy/optim.h>

namespace nntidy {
namespace {

void check_group_length(int64_t batches) {
  TORCH_CHECK(batches > 0, "An update needs at least 1 batch, and was given ",
              batches, ".");
}

/// Gives a gradient to each parameter that `backward` reaches, and changes no
/// value. The mean of nothing may give NaNs.
void add_zeros(const torch::optim::Optimizer &optimizer,
               const std::function<void()> &backward) {
  const std::vector<at::Tensor> parameters = detail::parameters_of(optimizer);
  std::vector<at::Tensor> before;
  before.reserve(parameters.size());
  for (const at::Tensor &parameter : parameters)
    before.push_back(std::exchange(parameter.mutable_grad(), {}));
  backward();
  for (size_t i = 0; i < parameters.size(); ++i)
    if (at::Tensor &gradient = parameters[i].mutable_grad();
        before[i].defined())
      gradient = before[i];
    else if (gradient.defined())
      gradient = at::zeros_like(parameters[i]);
}

} // namespace

Accumulator::Accumulator(const BatchSource *loader,
                         torch::optim::Optimizer &optimizer, int64_t batches,
                         std::optional<ModuleRef> model)
    : optimizer_(optimizer), batches_(batches), loader_(loader) {
  check_group_length(batches);
  detail::check_not_empty(detail::parameters_of(optimizer));
  if (!loader || !loader->group()) {
    if (detail::launched_with_others()) {
      TORCH_WARN("WORLD_SIZE says that there are other processes, and this one "
                 "trains alone on all the data. To train together, give the "
                 "loaders a nntidy::ProcessGroup.");
    }
    return;
  }
  TORCH_CHECK(model, "The loader is split among ranks, so the accumulator "
                     "needs the model too: Accumulator(optimizer, batches, "
                     "loader, model).");
  reducer_ =
      std::make_shared<detail::Reducer>(*loader->group(), *model, optimizer);
}

int64_t Accumulator::updates_in(const BatchOrder &loader, int64_t batches) {
  check_group_length(batches);
  return (loader.size() - 1) / batches + 1;
}

void Accumulator::differentiate(const torch::Tensor &loss) const {
  if (!confined_)
    return loss.backward();
  std::vector<torch::Tensor> own = detail::parameters_of(optimizer_);
  std::erase_if(own, [](const auto &each) { return !each.requires_grad(); });
  if (!own.empty())
    loss.backward({}, std::nullopt, /*create_graph=*/false, own);
}

bool Accumulator::backward(const Mean &loss) {
  const int64_t position = loader_ ? loader_->position() : ++counted_;
  TORCH_CHECK(
      position > 0,
      "The accumulator's loader is not in a pass. Call backward inside the "
      "loop over that loader.");
  const bool first = (position - 1) % batches_ == 0 || !total_.defined();
  const bool last = position % batches_ == 0 || (loader_ && loader_->at_end());
  const bool cleared = witness_.defined() && !witness_.grad().defined();
  TORCH_CHECK(first || !cleared,
              "The gradients were cleared in the middle of a group, so its "
              "earlier batches are lost. "
              "Call step() and zero_grad() only when backward() returns true.");
  TORCH_CHECK(!first || !total_.defined() || cleared || !loader_ ||
                  loader_->length(),
              "The stream's last pass ended in the middle of a group. After "
              "the loop, step if finish() returns true.");
  if (first && last && !reducer_) {
    total_.reset();
    differentiate(loss.value);
    return true;
  }

  bool idle = reducer_ && loader_->batch_rows() == 0;
  // A share may have nothing that counts, though the whole batch has.
  if (reducer_ && !idle && loss.count.is_cpu() && !loss.count.item<bool>()) {
    add_zeros(optimizer_, [&] { differentiate(loss.value); });
    idle = true;
  }
  const auto count =
      idle ? at::zeros({}, at::kDouble) : loss.count.detach().to(at::kDouble);
  // Weights are relative to the first batch, so half-precision gradients keep
  // their range.
  if (first)
    unit_ = at::where(count > 0, count, 1);
  total_ = first ? count : total_ + count;
  const auto add = [&] {
    if (!idle)
      differentiate(loss.value * (count / unit_).to(loss.value.scalar_type()));
  };
  if (last) {
    close(add);
    return true;
  }
  add();
  const auto parameters = detail::parameters_of(optimizer_);
  const auto reached = std::ranges::find_if(
      parameters, [](const at::Tensor &each) { return each.grad().defined(); });
  witness_ = reached == parameters.end() ? at::Tensor() : *reached;
  return false;
}

bool Accumulator::finish() {
  counted_ = 0;
  if (!total_.defined())
    return false;
  close([] {});
  return true;
}

void Accumulator::close(const std::function<void()> &last_backward) {
  const at::Tensor total = std::exchange(total_, {});
  witness_.reset();
  if (reducer_)
    return reducer_->reduce(last_backward, unit_, total);
  last_backward();
  const torch::NoGradGuard no_grad;
  detail::scale_gradients(
      detail::gradients_of(detail::parameters_of(optimizer_)),
      at::where(total > 0, unit_ / total, 0));
}

} // namespace nntidy
