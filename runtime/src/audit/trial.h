#pragma once

#include "../state/generators.h"

#include <nntidy/audit.h>
#include <nntidy/files.h>

namespace nntidy::detail {

/// Lets a model be trained for a while, and undoes that when it ends.
class Trial {
public:
  Trial(ModuleRef model, const Optimizers &optimizers);
  Trial(const Trial &) = delete;
  ~Trial();

  /// Puts `tensor` back too, with its gradient, which is cleared until then.
  void keep(const at::Tensor &tensor);

  /// Whether a kept tensor has another value than it had.
  bool changed(const at::Tensor &tensor) const;

private:
  using States = std::remove_reference_t<
      decltype(std::declval<torch::optim::Optimizer &>().state())>;

  struct Kept {
    at::Tensor tensor, value, gradient;
  };

  Trial() = default;

  std::unordered_map<void *, Kept> tensors_;
  /// Each puts back the attributes of one TorchScript module.
  std::vector<std::function<void()>> rebinds_;
  std::vector<std::pair<torch::optim::Optimizer *, States>> states_;
  std::vector<std::pair<Stateful *, std::string>> own_states_;
  std::vector<std::pair<at::Generator, at::Tensor>> generators_;
};

/// One update with the gradients that are there. LBFGS computes its own.
void step_optimizer(torch::optim::Optimizer &optimizer,
                    const std::function<at::Tensor()> &loss);

} // namespace nntidy::detail
