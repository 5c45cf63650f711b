// Parameter groups, Python's state, a faster AdamW, clipping and accumulation.
#pragma once

#include <nntidy/data.h>
#include <nntidy/metrics.h>
#include <nntidy/process_group.h>
#include <nntidy/stream.h>
#include <nntidy/value.h>

#include <torch/optim/adamw.h>

namespace nntidy {
namespace detail {
class Updater;
} // namespace detail

/// Adds a group whose options hold. LibTorch's `add_param_group` replaces an
/// option that has its class's default value, such as Adam's `weight_decay(0)`,
/// with the optimizer's. Throws on an empty group, a tensor that is already
/// owned, and the options of another optimizer.
void add_group(torch::optim::Optimizer &optimizer,
               std::vector<torch::Tensor> parameters,
               const torch::optim::OptimizerOptions &options);

/// Moves the tensors of fewer than two dimensions, which are biases and norms,
/// into groups without weight decay. Call it before a scheduler is built.
///
///     torch::optim::AdamW optimizer(model->parameters(), options);
///     nntidy::exempt_from_decay(optimizer);
void exempt_from_decay(torch::optim::Optimizer &optimizer);

/// The same for the tensors that `exempt` picks.
void exempt_from_decay(
    torch::optim::Optimizer &optimizer,
    const std::function<bool(const torch::Tensor &)> &exempt);

/// Loads what `optimizer.state_dict()` gave in Python, so that the next step is
/// the one that Python would take.
///
///     nntidy::load_state_dict(optimizer, nntidy::read_value("run.pt",
///     "optimizer"));
///
/// As in Python, parameters are matched by their places in their groups, and
/// the groups' options are replaced. It throws, and changes nothing, if the
/// state does not fit or has an option that LibTorch lacks, such as `maximize`.
void load_state_dict(torch::optim::Optimizer &optimizer, const Value &state);

/// `torch::optim::AdamW` with one fused kernel for a whole group, which never
/// makes the host wait. It has the same options, state and checkpoints, and
/// steps a tied weight once. Throws if it is given no parameter.
class FusedAdamW : public torch::optim::AdamW {
public:
  explicit FusedAdamW(std::vector<torch::Tensor> parameters,
                      torch::optim::AdamWOptions options = {});

  /// The groups' options hold, as with `add_group`.
  explicit FusedAdamW(
      const std::vector<torch::optim::OptimizerParamGroup> &groups,
      torch::optim::AdamWOptions options = {});

  torch::Tensor step(LossClosure closure = nullptr) override;
};

/// Scales the gradients so that their joint norm is at most `max_norm`, and
/// returns the norm that they had, on their device. Unlike LibTorch's, it does
/// not make the host wait, counts a tied weight once, and throws on an empty
/// list.
torch::Tensor clip_grad_norm_(const std::vector<torch::Tensor> &parameters,
                              double max_norm, double norm_type = 2);
void clip_grad_value_(const std::vector<torch::Tensor> &parameters,
                      double limit);

/// Sums the gradients of several batches into those of one large batch.
///
///     nntidy::Accumulator accumulator(optimizer, 4, loader);
///     for (auto [x, y] : loader)
///       if (accumulator.backward(nntidy::cross_entropy(model(x), y))) {
///         optimizer.step();
///         optimizer.zero_grad();
///       }
///
/// Each loss counts by its rows, so a short last batch or group has the right
/// scale. If the loader is split among ranks, the batch is theirs together.
class Accumulator {
public:
  /// A group is `batches` long, and a `DataLoader`'s last batch ends one too.
  /// With several ranks it needs the `model`, and gives each rank 0's weights.
  Accumulator(torch::optim::Optimizer &optimizer, int64_t batches,
              const BatchSource &loader, std::optional<ModuleRef> model = {})
      : Accumulator(&loader, optimizer, batches, std::move(model)) {}

  /// A pointer to a loader or a `Prefetcher` stands for that loader. For any
  /// other, such as one of LibTorch's, or for none, it counts the batches
  /// itself.
  template <detail::batch_range Loader>
    requires(!detail::own_loader<Loader>)
  Accumulator(torch::optim::Optimizer &optimizer, int64_t batches,
              Loader &loader, std::optional<ModuleRef> model = {})
      : Accumulator(detail::own_loader_in(loader), optimizer, batches,
                    std::move(model)) {}
  Accumulator(torch::optim::Optimizer &optimizer, int64_t batches)
      : Accumulator(nullptr, optimizer, batches, {}) {}

  /// True when a group ends, and the gradients are ready for clipping and a
  /// step.
  /// Throws if they were cleared in the middle of a group.
  [[nodiscard]] bool backward(const Mean &loss);

  /// Ends a short group, after a loop whose last batch was not known. True if
  /// there was one, and its gradients are ready.
  [[nodiscard]] bool finish();

  /// For a scheduler's length.
  static int64_t updates_in(const BatchOrder &loader, int64_t batches);

private:
  friend class detail::Updater;

  Accumulator(const BatchSource *loader, torch::optim::Optimizer &optimizer,
              int64_t batches, std::optional<ModuleRef> model);

  void differentiate(const torch::Tensor &loss) const;
  /// Ends the group, and gives its gradients their scale.
  void close(const std::function<void()> &last_backward);

  torch::optim::Optimizer &optimizer_;
  int64_t batches_;
  const BatchSource *loader_ = nullptr;
  /// Without a loader, the batches so far.
  int64_t counted_ = 0;
  /// Null for a process that is alone.
  std::shared_ptr<detail::Reducer> reducer_;
  /// Other optimizers' parameters get no gradient from this loss.
  bool confined_ = false;
  /// The count of the group's first batch, and of the whole group so far.
  torch::Tensor unit_, total_;
  /// A parameter that has a gradient from the group so far.
  torch::Tensor witness_;
};

} // namespace nntidy
