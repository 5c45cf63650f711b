#include "../state/identity.h"
#include "../state/optimizer_fields.h"
#include "../state/optimizer_state.h"

#include <nntidy/optim.h>

namespace nntidy {

void add_group(torch::optim::Optimizer &optimizer,
               std::vector<torch::Tensor> parameters,
               const torch::optim::OptimizerOptions &options) {
  const auto &defaults = optimizer.defaults();
  TORCH_CHECK(typeid(options) == typeid(defaults), "This optimizer takes ",
              c10::demangle(typeid(defaults).name()), ", and would ignore ",
              c10::demangle(typeid(options).name()), ".");
  detail::check_not_empty(parameters);
  auto owned = detail::owned_by(optimizer);
  for (const torch::Tensor &tensor : parameters)
    TORCH_CHECK(
        owned.insert(detail::identity(tensor)).second, "A tensor (",
        Value(tensor),
        ") would be owned twice, and stepped twice. Put it in one group.");
  optimizer.add_param_group(parameters);
  optimizer.param_groups().back().set_options(options.clone());
  // Adagrad alone makes its state when it is built, and its step fails without.
  if (const auto *adagrad =
          dynamic_cast<const torch::optim::AdagradOptions *>(&options)) {
    torch::optim::Adagrad fresh(std::move(parameters), *adagrad);
    for (auto &[key, state] : fresh.state())
      optimizer.state()[key] = std::move(state);
  }
}

void exempt_from_decay(torch::optim::Optimizer &optimizer) {
  exempt_from_decay(
      optimizer, [](const torch::Tensor &tensor) { return tensor.dim() < 2; });
}

void exempt_from_decay(
    torch::optim::Optimizer &optimizer,
    const std::function<bool(const torch::Tensor &)> &exempt) {
  detail::check_not_empty(detail::parameters_of(optimizer));
  auto &groups = optimizer.param_groups();
  for (size_t i = 0, count = groups.size(); i < count; ++i) {
    auto options = groups[i].options().clone();
    bool decays = false;
    detail::visit_stock_options(*options, [&](auto &typed) {
      if constexpr (requires { typed.weight_decay(); }) {
        typed.weight_decay(0);
        decays = true;
      }
    });
    TORCH_CHECK(
        decays,
        "nntidy knows no weight_decay option of this optimizer. Build its "
        "groups with nntidy::add_group.");
    std::vector<torch::Tensor> kept, moved;
    for (const torch::Tensor &tensor : groups[i].params())
      (exempt(tensor) ? moved : kept).push_back(tensor);
    if (moved.empty())
      continue;
    if (kept.empty()) {
      groups[i].set_options(std::move(options));
      continue;
    }
    groups[i].params() = std::move(kept);
    groups.emplace_back(std::move(moved), std::move(options));
  }
}

} // namespace nntidy
