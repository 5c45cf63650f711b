#pragma once

#include <nntidy/fit.h>

namespace nntidy::detail {

/// The epochs that a run has finished, as a part of its checkpoint.
class EpochLog final : public Stateful {
public:
  /// Throws if the options do not say whether the monitored score should rise.
  explicit EpochLog(const FitOptions &options);

  /// Decides whether `epoch` is the best.
  const Epoch &add(Epoch epoch);
  int64_t epochs_since_best() const;

  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

  History history;

private:
  double score_of(const Epoch &epoch) const;

  std::string monitor_;
  bool maximize_;
};

/// The scores that judge an epoch.
inline const Averages &judged_scores(const Epoch &epoch) {
  return epoch.validation.is_empty() ? epoch.train : epoch.validation;
}

} // namespace nntidy::detail
