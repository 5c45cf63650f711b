// Reaches the tensors of a batch, whatever its shape.
#pragma once

#include <torch/data/example.h>

#include <ranges>

namespace nntidy {
namespace detail {

template <typename T> constexpr bool refers = std::is_lvalue_reference_v<T>;
template <typename... Each>
constexpr bool refers<std::tuple<Each...>> = (refers<Each> && ...);

/// Unless it is `Strict`, it passes over what it does not know.
template <bool Strict, typename Batch, typename Visit>
void walk_tensors(Batch &&batch, const Visit &visit) {
  using Plain = std::remove_cvref_t<Batch>;
  if constexpr (std::is_same_v<Plain, at::Tensor>) {
    if (batch.defined())
      visit(batch);
  } else if constexpr (requires(Plain &plain) { plain.tensors(); }) {
    static_assert(!Strict ||
                      refers<decltype(std::declval<Plain &>().tensors())>,
                  "tensors() must refer to the batch's own tensors, as "
                  "std::tie does, and not copy them");
    // So that one accessor is enough. Visitors of a const batch only read.
    walk_tensors<Strict>(const_cast<Plain &>(batch).tensors(), visit);
  } else if constexpr (std::is_arithmetic_v<Plain> || std::is_enum_v<Plain> ||
                       std::is_convertible_v<Plain, std::string_view>) {
  } else if constexpr (requires {
                         batch.has_value();
                         *batch;
                       }) {
    if (batch.has_value())
      walk_tensors<Strict>(*batch, visit);
  } else if constexpr (std::ranges::range<Plain>) {
    // A path is a range of paths.
    if constexpr (!std::is_same_v<std::ranges::range_value_t<Plain>, Plain>)
      for (auto &&each : batch)
        walk_tensors<Strict>(each, visit);
  } else if constexpr (requires { std::tuple_size<Plain>::value; }) {
    std::apply([&](auto &...each) { (walk_tensors<Strict>(each, visit), ...); },
               batch);
  } else if constexpr (requires {
                         typename Plain::DataType;
                         batch.data;
                       }) {
    walk_tensors<Strict>(batch.data, visit);
    if constexpr (requires { batch.target; })
      walk_tensors<Strict>(batch.target, visit);
  } else {
    static_assert(
        !Strict,
        "nntidy cannot find the tensors of this batch; give it a member such "
        "as `auto tensors() { return std::tie(image, mask); }`");
  }
}

/// What a loader of LibTorch's gives without `Stack`.
template <typename Batch>
concept list_of_examples = requires(Batch batch) {
  typename Batch::value_type::DataType;
  batch.erase(batch.begin(), batch.end());
};

/// Its examples, or else the first size of its first tensor that has one.
template <typename Batch> int64_t rows_of(Batch &batch) {
  if constexpr (list_of_examples<Batch>) {
    return std::ssize(batch);
  } else {
    std::optional<int64_t> rows;
    walk_tensors<false>(batch, [&](const at::Tensor &tensor) {
      if (!rows && tensor.dim() > 0)
        rows = tensor.size(0);
    });
    return rows.value_or(1);
  }
}

/// Cuts a batch of `rows` rows down to `count` of them.
template <typename Batch>
void keep_rows(Batch &batch, int64_t rows, int64_t start, int64_t count) {
  if constexpr (list_of_examples<Batch>) {
    batch.erase(batch.begin() + start + count, batch.end());
    batch.erase(batch.begin(), batch.begin() + start);
  } else {
    walk_tensors<false>(batch, [&](auto &tensor) {
      if (tensor.dim() == 0)
        return;
      TORCH_CHECK(count == 0 || tensor.size(0) == rows, "A batch of ", rows,
                  " rows has a tensor of the shape ", tensor.sizes(),
                  ", so it cannot be split among the ranks. Give each rank a "
                  "stream of its own, with {.sharded = true}.");
      if constexpr (!std::is_const_v<std::remove_reference_t<decltype(tensor)>>)
        tensor = tensor.narrow(0, count == 0 ? 0 : start, count);
    });
  }
}

} // namespace detail

/// Calls `visit` on each tensor of a batch. A batch is a tensor, a
/// `torch::data::Example`, a tuple, a container, or a struct that lists its
/// tensors: `auto tensors() { return std::tie(image, mask); }`. These may nest,
/// and may hold numbers and text too.
template <typename Batch, typename Visit>
void for_each_tensor(Batch &&batch, const Visit &visit) {
  detail::walk_tensors</*Strict=*/true>(batch, visit);
}

/// The batch with its tensors on `device`.
template <typename Batch>
[[nodiscard]] Batch to_device(Batch batch, c10::Device device) {
  for_each_tensor(batch,
                  [&](at::Tensor &tensor) { tensor = tensor.to(device); });
  return batch;
}

} // namespace nntidy
