#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

/// What a run's callbacks may have changed and no other part holds: which
/// parameters are frozen, and which modules are in evaluation mode. It also
/// knows how the run began, to notice a program that has been edited since.
class RunSetup final : public Stateful {
public:
  RunSetup(ModuleRef model, const Updates &updates, const FitOptions &options);

  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

  /// After a load: warns of each edit to the program that the file has undone.
  void warn_of_lost_edits() const;

  /// A file that lacks it has one entry in its history for each.
  std::optional<int64_t> epochs_done;

private:
  Value choices() const;

  ModuleRef model_;
  const Updates &updates_;
  /// Those that a resumed run must share.
  Value settings_;
  /// The choices that this program made, and those that the run began with.
  Value asked_, first_;
};

} // namespace nntidy::detail
