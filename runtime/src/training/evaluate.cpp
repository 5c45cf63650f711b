#include "../state/tensors.h"

#include <nntidy/evaluate.h>

namespace nntidy {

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
