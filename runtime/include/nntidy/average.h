// An average of a model's weights over its updates.
#pragma once

#include <nntidy/state_dict.h>

namespace nntidy {

struct AverageOptions {
  /// The share of the old average in the new. Without one, all updates count
  /// the same.
  std::optional<double> decay = 0.999;
  /// Average floating-point buffers too, such as a batch norm's statistics.
  bool use_buffers = false;
  /// Updates to leave out at the start.
  int64_t start = 0;
};

/// Python's `AveragedModel`, without a second model. Give it to `fit`, or:
///
///     nntidy::WeightAverage average(model, {.decay = 0.999});
///     ...
///     optimizer.step();
///     average.update();
///     ...
///     { auto averaged = average.apply(); nntidy::evaluate(model, loader,
///     step); }
///
/// It keeps only what trains, and in float32 at least, since a narrower dtype
/// would round each small change away.
class WeightAverage : public Stateful {
public:
  explicit WeightAverage(ModuleRef model, AverageOptions options = {});

  /// Call it after each step. The first takes the weights as they are.
  void update();

  /// The model has the averaged weights while this lives, and then its own.
  class Applied {
  public:
    /// Does nothing without an average.
    explicit Applied(WeightAverage *average);
    Applied(const Applied &) = delete;
    ~Applied();

  private:
    WeightAverage *average_;
    /// The model's tensors, with their own values.
    std::vector<std::pair<torch::Tensor, torch::Tensor>> own_;
  };

  [[nodiscard]] Applied apply() { return Applied(this); }
  /// Gives the model the averaged weights for good.
  void copy_to_model() const;

  const ModuleRef &model() const { return model_; }

  /// `weights` in it has the averages, by the model's keys.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

private:
  Value settings() const;

  ModuleRef model_;
  AverageOptions options_;
  int64_t updates_ = 0;
  StateDict weights_;
  /// How many `Applied` are alive.
  int64_t applied_ = 0;
};

} // namespace nntidy
