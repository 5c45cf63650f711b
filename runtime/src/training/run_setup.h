#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

/// What a run's callbacks may have changed and no other part holds: which
/// parameters are frozen, and which modules are in evaluation mode. It also
/// refuses a run that was saved with another size of update.
class RunSetup final : public Stateful {
public:
  RunSetup(ModuleRef model, const FitOptions &options)
      : model_(model),
        settings_(Value::Dict{{"accumulate", options.accumulate}}) {}

  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

private:
  ModuleRef model_;
  Value settings_;
};

} // namespace nntidy::detail
