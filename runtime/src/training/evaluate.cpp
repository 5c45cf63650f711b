#include "../state/tensors.h"

#include <nntidy/evaluate.h>

namespace nntidy {

c10::Device detail::batch_device(ModuleRef model,
                                 std::optional<c10::Device> asked) {
  if (!asked)
    return device_of(model);
  if (!asked->has_index())
    for (const TensorEntry &entry : tensors_of(model))
      if (entry.tensor.device().type() == asked->type())
        return entry.tensor.device();
  return *asked;
}

EvalGuard::EvalGuard(ModuleRef model) : model_(std::move(model)) {
  for (const auto &entry : detail::modules_of(model_))
    modes_.emplace_back(entry.module, entry.module->is_training());
  model_->eval();
}

// `train` reaches a module's children too, and each child comes after its
// parent.
EvalGuard::~EvalGuard() {
  for (const auto &[module, training] : modes_)
    if (module->is_training() != training)
      module->train(training);
}

} // namespace nntidy
