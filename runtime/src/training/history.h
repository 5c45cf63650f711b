#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

/// The epochs that a run has finished, as a part of its checkpoint.
class EpochLog final : public Stateful {
public:
  /// Throws if the options do not say whether the monitored score should rise.
  EpochLog(const FitOptions &options, const Updates &updates);

  /// Decides whether `epoch` is the best.
  const Epoch &add(Epoch epoch);
  int64_t epochs_since_best() const;
  /// The updates that its entries cover.
  int64_t last_step() const {
    return history.epochs.empty() ? 0 : history.epochs.back().step;
  }

  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

  History history;

private:
  double score_of(const Epoch &epoch) const;

  std::string monitor_;
  bool maximize_, may_be_missing_;
};

Value save_averages(const Averages &averages);
Averages load_averages(const Value &saved);

/// The scores that judge an epoch.
inline const Averages &judged_scores(const Epoch &epoch) {
  return epoch.validation.is_empty() ? epoch.train : epoch.validation;
}

} // namespace nntidy::detail
