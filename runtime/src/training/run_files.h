#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

/// A run's `checkpoint`, its earlier saves and its `best`. Only rank 0 touches
/// them.
class RunFiles {
public:
  /// The model must have the weights that the run begins with.
  RunFiles(ModuleRef model, const FitOptions &options, ProcessGroup *group);

  /// Loads the run if it has been saved.
  bool resume();
  /// Throws if a file names something that no write replaces.
  void check_writable() const;
  void save(int64_t step) const;
  /// Copies the saved run to its numbered name, and removes the oldest of
  /// those.
  void keep(int64_t step) const;
  void save_best(const Epoch &epoch);

  /// Has `extra` and the model.
  Checkpoint run;

private:
  const FitOptions &options_;
  ProcessGroup *group_;
  Checkpoint best_;
};

} // namespace nntidy::detail
