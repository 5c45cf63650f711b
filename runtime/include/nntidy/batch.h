// Reaches the tensors of a batch, whatever its shape.
#pragma once

#include <torch/data/example.h>

#include <ranges>

namespace nntidy {
namespace detail {

template <typename T> constexpr bool refers = std::is_lvalue_reference_v<T>;
template <typename... Each>
constexpr bool refers<std::tuple<Each...>> = (refers<Each> && ...);

} // namespace detail

/// Calls `visit` on each tensor of a batch. A batch is a tensor, a
/// `torch::data::Example`, a tuple, a container, or a struct that lists its
/// tensors: `auto tensors() { return std::tie(image, mask); }`. These may nest,
/// and may hold numbers and text too.
template <typename Batch, typename Visit>
void for_each_tensor(Batch &&batch, const Visit &visit) {
  using Plain = std::remove_cvref_t<Batch>;
  if constexpr (std::is_same_v<Plain, at::Tensor>) {
    if (batch.defined())
      visit(batch);
  } else if constexpr (requires(Plain &plain) { plain.tensors(); }) {
    static_assert(detail::refers<decltype(std::declval<Plain &>().tensors())>,
                  "tensors() must refer to the batch's own tensors, as "
                  "std::tie does, and not copy them");
    // So that one accessor is enough. Visitors of a const batch only read.
    for_each_tensor(const_cast<Plain &>(batch).tensors(), visit);
  } else if constexpr (std::is_arithmetic_v<Plain> || std::is_enum_v<Plain> ||
                       std::is_convertible_v<Plain, std::string_view>) {
  } else if constexpr (requires { batch.has_value(); }) {
    if (batch.has_value())
      for_each_tensor(*batch, visit);
  } else if constexpr (std::ranges::range<Plain>) {
    for (auto &&each : batch)
      for_each_tensor(each, visit);
  } else if constexpr (requires { std::tuple_size<Plain>::value; }) {
    std::apply([&](auto &...each) { (for_each_tensor(each, visit), ...); },
               batch);
  } else {
    static_assert(
        requires { typename Plain::DataType; },
        "nntidy cannot find the tensors of this batch; give it a member such "
        "as "
        "`auto tensors() { return std::tie(image, mask); }`");
    for_each_tensor(batch.data, visit);
    if constexpr (requires { batch.target; })
      for_each_tensor(batch.target, visit);
  }
}

/// The batch with its tensors on `device`.
template <typename Batch>
[[nodiscard]] Batch to_device(Batch batch, c10::Device device) {
  for_each_tensor(batch,
                  [&](at::Tensor &tensor) { tensor = tensor.to(device); });
  return batch;
}

} // namespace nntidy
