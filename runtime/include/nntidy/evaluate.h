// Running a model without training it.
#pragma once

#include <nntidy/audit.h>
#include <nntidy/metrics.h>
#include <nntidy/prefetch.h>
#include <nntidy/process_group.h>

#include <torch/utils.h>

namespace nntidy {

/// Evaluation mode and no gradients, for a scope: `nntidy::EvalGuard
/// guard(model);`. Afterwards each submodule has the mode that it had, so a
/// frozen batch norm stays frozen.
class EvalGuard {
public:
  [[nodiscard]] explicit EvalGuard(ModuleRef model);
  EvalGuard(const EvalGuard &) = delete;
  ~EvalGuard();

private:
  ModuleRef model_;
  torch::NoGradGuard no_grad_;
  std::vector<std::pair<torch::nn::Module *, bool>> modes_;
};

namespace detail {

template <typename Step, typename Batch>
Scores scores_of(Step &step, Batch &batch, int64_t rows) {
  auto result = [&] {
    if constexpr (std::is_invocable_v<Step &, Batch &>)
      return step(batch);
    else if constexpr (requires { batch.target; })
      return step(batch.data, batch.target);
    else
      return std::apply(step, batch);
  }();
  if constexpr (std::is_same_v<decltype(result), torch::Tensor>)
    return {{"loss", Mean(result, rows)}};
  else if constexpr (std::is_same_v<decltype(result), Mean>)
    return {{"loss", result}};
  else
    return result;
}

/// The model's device, unless another is `asked` for. `kCUDA` is the model's
/// GPU.
c10::Device batch_device(ModuleRef model, std::optional<c10::Device> asked);

/// Averages what `score(batch, metrics)` adds, over all ranks.
template <typename Source, typename Score>
Averages average_over(Source &source, c10::Device device, const Score &score) {
  Metrics metrics;
  for (auto &batch : Prefetcher(source, device, nullptr, /*ahead=*/false))
    if (!source.group() || source.batch_rows() > 0)
      score(batch, metrics);
  if (source.group())
    metrics.all_reduce(*source.group());
  return metrics.read();
}

} // namespace detail

/// Averages what `step` says of each batch, under an `EvalGuard`.
///
///     auto step = [&](torch::Tensor x, torch::Tensor y) {
///       return nntidy::classification(model(x), y);
///     };
///     double accuracy = nntidy::evaluate(model, loader, step)["accuracy"];
///
/// `step` takes the batch, or its parts. It returns `Scores`, a `Mean`, or a
/// tensor that is the mean loss of the batch's rows. Batches go to `device`, or
/// else to the model's. If the loader is split among ranks, each gets the
/// averages of all.
template <detail::loader Loader, typename Step>
Averages evaluate(ModuleRef model, Loader &&loader, Step step,
                  std::optional<c10::Device> device = {}) {
  const EvalGuard guard(model);
  auto &&source = detail::as_source(loader);
  return detail::average_over(
      source, detail::batch_device(model, device),
      [&](auto &batch, Metrics &metrics) {
        metrics.add(detail::scores_of(step, batch, source.batch_rows()));
      });
}

} // namespace nntidy
