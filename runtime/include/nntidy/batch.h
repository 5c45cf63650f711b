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
    if constexpr (requires { visit.on_list(batch); })
      if (visit.on_list(batch))
        return;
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

template <typename List>
concept cuttable = requires(List &list) {
  list.erase(list.begin() + 1, list.end());
} && std::movable<typename List::value_type>;

/// What a loader of LibTorch's gives without `Stack`.
template <typename Batch>
concept list_of_examples =
    cuttable<Batch> && requires { typename Batch::value_type::DataType; };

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

/// Cuts the parts of a batch of `rows` rows down to `count` of them.
struct RowCutter {
  template <typename Tensor> void operator()(Tensor &tensor) const {
    if (tensor.dim() == 0)
      return;
    check(tensor.size(0) == rows,
          c10::str("a tensor of the shape ", tensor.sizes()));
    if constexpr (!std::is_const_v<Tensor>)
      tensor = tensor.narrow(0, count == 0 ? 0 : start, count);
  }

  /// True if its elements are rows, and need no visit.
  template <cuttable List> bool on_list(List &list) const {
    bool has_tensors = false;
    walk_tensors<false>(list, [&](const at::Tensor &) { has_tensors = true; });
    check(!has_tensors,
          "a list with tensors, which may be its rows or its columns");
    check(std::ssize(list) == rows, c10::str("a list of ", list.size()));
    if (!has_tensors && std::ssize(list) == rows)
      cut(list);
    return !has_tensors;
  }

  template <cuttable List> void cut(List &list) const {
    list.erase(list.begin() + start + count, list.end());
    list.erase(list.begin(), list.begin() + start);
  }

  void check(bool fits, const std::string &part) const {
    TORCH_CHECK(fits || count == 0, "A batch of ", rows, " rows has ", part,
                ", so it cannot be split among the ranks. Give each rank a "
                "stream of its own, with {.sharded = true}.");
  }

  int64_t rows, start, count;
};

template <typename Batch>
void keep_rows(Batch &batch, int64_t rows, int64_t start, int64_t count) {
  const RowCutter cutter{rows, start, count};
  if constexpr (list_of_examples<Batch>)
    cutter.cut(batch);
  else
    walk_tensors<false>(batch, cutter);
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
