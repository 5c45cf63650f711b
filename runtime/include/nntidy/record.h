// Records a forward pass, to find where two models part.
#pragma once

#include <nntidy/module_ref.h>

#include <filesystem>
#include <ranges>

namespace nntidy {
namespace detail {

void record_forward(ModuleRef model, const std::filesystem::path &path,
                    const std::function<std::vector<torch::Tensor>()> &forward);

void add_tensors_in(const c10::IValue &value,
                    std::vector<torch::Tensor> &found);

template <typename T>
void add_tensors_in(const T &value, std::vector<torch::Tensor> &found) {
  if constexpr (std::is_same_v<T, torch::Tensor>) {
    if (value.defined())
      found.push_back(value);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](const auto &...each) { (add_tensors_in(each, found), ...); },
               value);
  } else if constexpr (std::ranges::range<const T>) {
    for (const auto &each : value)
      add_tensors_in(each, found);
  } else if constexpr (requires { value.has_value(), *value; }) {
    if (value)
      add_tensors_in(*value, found);
  }
}

} // namespace detail

/// Calls `forward`, writes what went into and came out of each layer of `model`
/// to `path`, and returns what `forward` did:
///
///     auto logits = nntidy::record(model, "cpp.pt", [&] { return model(x); });
///
/// `nntidy-checkpoint diff python.pt cpp.pt` then names the first layer that
/// differs. The tensors that `forward` returns, also in tuples and containers,
/// count as the model's output. If it throws, the file has what ran until then.
/// Only this thread's operations are seen, and a copy of each result is kept.
template <typename Forward>
auto record(ModuleRef model, const std::filesystem::path &path,
            Forward &&forward) {
  using Result = std::decay_t<std::invoke_result_t<Forward &>>;
  static_assert(!std::is_void_v<Result>,
                "nntidy::record: the function must return the model's output");
  std::optional<Result> result;
  detail::record_forward(model, path, [&] {
    std::vector<torch::Tensor> outputs;
    detail::add_tensors_in(result.emplace(forward()), outputs);
    return outputs;
  });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  return std::move(*result);
}

} // namespace nntidy
