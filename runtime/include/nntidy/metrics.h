// Averages over batches, with the right denominator and one read from the
// device.
#pragma once

#include <nntidy/value.h>

#include <torch/nn/options/loss.h>

namespace nntidy {

class ProcessGroup;

/// The mean of something over a batch, and how much it is the mean of.
struct Mean {
  /// `nntidy::Mean(torch::mse_loss(prediction, y), y.size(0))`.
  Mean(torch::Tensor value, double count);
  Mean(torch::Tensor value, torch::Tensor count);

  /// So that it can stand where a loss tensor does.
  operator const torch::Tensor &() const { return value; }
  void backward() const { value.backward(); }

  torch::Tensor value, count;
};

/// A batch's means by name. `fit` trains on the one named `loss`.
using Scores = torch::OrderedDict<std::string, Mean>;

/// The means of many batches, by name.
using Averages = torch::OrderedDict<std::string, double>;

/// The stock loss, with the count that it divides by: the class weights of the
/// labels that are not ignored, summed.
Mean cross_entropy(
    const torch::Tensor &logits, const torch::Tensor &target,
    const torch::nn::functional::CrossEntropyFuncOptions &options = {});

/// The share of the labels, but for those ignored, that have the largest logit
/// along dimension 1.
Mean accuracy(const torch::Tensor &logits, const torch::Tensor &target,
              int64_t ignore_index = -100);

/// Both of them, as `loss` and `accuracy`.
Scores classification(
    const torch::Tensor &logits, const torch::Tensor &target,
    const torch::nn::functional::CrossEntropyFuncOptions &options = {});

/// Sums batches' means on their device, in double precision and without their
/// graphs.
///
///     nntidy::Metrics metrics;
///     for (auto [x, y] : loader)
///       metrics.add(nntidy::classification(model(x), y));
///     double accuracy = metrics.read()["accuracy"];
class Metrics : public Stateful {
public:
  void add(const std::string &name, const Mean &mean);
  void add(const Scores &scores);

  /// The only call that waits for the device. Throws if nothing was added, if a
  /// count is zero, or if the mean named `loss` is not finite.
  Averages read() const;

  /// Only the last of those checks, for the middle of a pass.
  void check_finite(const std::string &name = "loss") const;

  /// Gives every rank the sums of all ranks. Call it once, before `read`.
  void all_reduce(ProcessGroup &group);

  void reset() { totals_.clear(); }

  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

private:
  struct Total {
    torch::Tensor sum, count;
  };

  void grow(const std::string &name, const Total &more);
  /// A row of sum and count for each name, on the CPU.
  torch::Tensor fetch() const;

  torch::OrderedDict<std::string, Total> totals_;
};

} // namespace nntidy
