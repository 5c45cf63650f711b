// Datasets, and a loader that gives Python's batches.
#pragma once

#include <nntidy/batch.h>
#include <nntidy/value.h>

#include <torch/types.h>

namespace nntidy {

/// Tensors whose rows belong together. A batch is an array with one tensor for
/// each:
///
///     nntidy::TensorDataset data(images, labels);
///     for (auto [x, y] : nntidy::DataLoader(data, {.batch_size = 64})) ...
template <size_t N> class TensorDataset {
public:
  template <std::convertible_to<torch::Tensor>... Each>
    requires(sizeof...(Each) == N && N > 0)
  explicit TensorDataset(const Each &...each) : columns_{each...} {
    for (const torch::Tensor &column : columns_)
      TORCH_CHECK(column.dim() > 0 && column.size(0) == size(),
                  "The tensors of a dataset need the same number of rows, and "
                  "these have the shapes ",
                  columns_[0].sizes(), " and ", column.sizes(), ".");
  }

  int64_t size() const { return columns_[0].size(0); }

  std::array<torch::Tensor, N> gather(const torch::Tensor &indices) const {
    std::array<torch::Tensor, N> batch;
    for (size_t i = 0; i < N; ++i)
      batch[i] = columns_[i].index_select(0, indices.to(columns_[i].device(),
                                                        indices.scalar_type(),
                                                        /*non_blocking=*/true));
    return batch;
  }

private:
  std::array<torch::Tensor, N> columns_;
};

template <typename... Each>
TensorDataset(const Each &...) -> TensorDataset<sizeof...(Each)>;

/// Makes one batch of some examples, as Python's `default_collate` does. It
/// stacks tensors, turns numbers into a tensor, goes into tuples, pairs, arrays
/// and `torch::data::Example`s, and leaves anything else as a vector.
struct DefaultCollate {
  template <typename Example>
  auto operator()(std::vector<Example> examples) const {
    const auto column = [&](auto pick) {
      std::vector<std::remove_cvref_t<decltype(pick(examples[0]))>> picked;
      picked.reserve(examples.size());
      for (Example &example : examples)
        picked.push_back(pick(example));
      return (*this)(std::move(picked));
    };
    if constexpr (std::is_same_v<Example, torch::Tensor>) {
      return torch::stack(examples);
    } else if constexpr (std::is_arithmetic_v<Example>) {
      using Wide =
          std::conditional_t<std::is_integral_v<Example>, int64_t, Example>;
      const auto numbers =
          at::tensor(std::vector<Wide>(examples.begin(), examples.end()));
      return std::is_same_v<Example, bool> ? numbers.to(torch::kBool) : numbers;
    } else if constexpr (requires { std::tuple_size<Example>::value; }) {
      return [&]<size_t... I>(std::index_sequence<I...>) {
        return std::make_tuple(
            column([](Example &each) { return std::get<I>(each); })...);
      }(std::make_index_sequence<std::tuple_size_v<Example>>());
    } else if constexpr (requires(Example each) {
                           each.target;
                           typename Example::DataType;
                         }) {
      auto data = column([](Example &each) { return each.data; });
      auto target = column([](Example &each) { return each.target; });
      return torch::data::Example<decltype(data), decltype(target)>(data,
                                                                    target);
    } else if constexpr (requires { typename Example::DataType; }) {
      return Example(column([](Example &each) { return each.data; }));
    } else {
      return examples;
    }
  }
};

struct LoaderOptions {
  int64_t batch_size = 1;
  bool shuffle = false;
  bool drop_last = false;
  /// Without one, each pass draws from the global generator, as in Python.
  std::optional<at::Generator> generator = {};
};

/// A CPU generator of its own: Python's `torch.Generator().manual_seed(seed)`.
at::Generator make_generator(uint64_t seed);

/// The part of a loader that does not depend on its dataset: which rows make
/// each batch, and how far a pass has come. That is its state in a
/// `Checkpoint`.
class BatchOrder : public Stateful {
public:
  /// Throws if there would be no batch.
  BatchOrder(int64_t rows, LoaderOptions options);

  /// The number of batches in a pass.
  int64_t size() const;
  int64_t rows() const { return rows_; }

  /// How many batches of this pass have been handed out; 0 between passes.
  int64_t position() const { return position_; }

  /// The rows of the batch that was handed out last.
  int64_t batch_rows() const;

  /// Forgets a pass that was left early, so that a checkpoint does not take it
  /// up.
  void rewind();

  /// After a state from the middle of a pass is loaded, the next loop takes up
  /// the rest of that pass. Any other loop starts a new one.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

private:
  template <typename, typename> friend class DataLoader;
  template <typename> friend class Prefetcher;

  using Fetch = std::function<void(const torch::Tensor &indices)>;

  void start_pass(int64_t rows);
  /// Calls `fetch` for the next batch, if the pass has one. It is `early` if
  /// the batch before it has yet to be used.
  void fetch_next(const Fetch &fetch, bool early);
  /// Counts the batch that was fetched, or ends the pass if none was.
  void hand_out();

  int64_t rows_;
  LoaderOptions options_;
  /// Undefined between passes.
  torch::Tensor order_;
  int64_t position_ = 0;
  bool resuming_ = false, exhausted_ = false;
  /// The global generator as it was before an early fetch. A dataset may draw
  /// from it, and a resumed run must fetch that batch again with the same
  /// numbers.
  torch::Tensor random_before_;
};

namespace detail {

/// Walks anything that has `std::optional<Batch> advance()`.
template <typename Source, typename Batch> class BatchIterator {
public:
  using value_type = Batch;
  using difference_type = std::ptrdiff_t;

  explicit BatchIterator(Source &source)
      : source_(&source), batch_(source.advance()) {}

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only the end has none.
  Batch &operator*() const { return *batch_; }
  Batch *operator->() const { return &**this; }
  BatchIterator &operator++() {
    batch_.reset();
    batch_ = source_->advance();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t) const { return !batch_; }

private:
  Source *source_;
  mutable std::optional<Batch> batch_;
};

template <typename Dataset> auto &dataset_in(Dataset &held) {
  if constexpr (requires { held->size(); })
    return *held;
  else
    return held;
}

template <typename Dataset> int64_t rows_in(Dataset &held) {
  const auto size = dataset_in(held).size();
  if constexpr (std::is_integral_v<decltype(size)>) {
    return size;
  } else {
    TORCH_CHECK(size, "A loader needs a dataset that knows its size.");
    return *size;
  }
}

template <typename Dataset, typename Collate>
auto fetch_batch(Dataset &held, Collate &collate,
                 const torch::Tensor &indices) {
  auto &dataset = dataset_in(held);
  const c10::IntArrayRef rows(indices.const_data_ptr<int64_t>(),
                              indices.numel());
  const auto finish = [&](auto batch) {
    if constexpr (std::is_same_v<Collate, DefaultCollate>)
      return batch;
    else
      return collate(std::move(batch));
  };
  if constexpr (requires { dataset.gather(indices); }) {
    return finish(dataset.gather(indices));
  } else if constexpr (requires { dataset.get(0); }) {
    std::vector<std::remove_cvref_t<decltype(dataset.get(0))>> examples;
    examples.reserve(indices.numel());
    for (const int64_t index : rows)
      examples.push_back(dataset.get(index));
    return collate(std::move(examples));
  } else {
    // What LibTorch's `map` makes: examples still, unless it has stacked them.
    auto batch =
        dataset.get_batch(std::vector<size_t>(rows.begin(), rows.end()));
    if constexpr (std::ranges::range<decltype(batch)>)
      return collate(std::move(batch));
    else
      return finish(std::move(batch));
  }
}

} // namespace detail

/// Batches in the order that Python's `DataLoader` gives for the same seed.
///
///     nntidy::DataLoader loader(data, {.batch_size = 64, .shuffle = true});
///     for (auto [x, y] : loader) ...
///
/// A dataset has `size()`, and either `gather(indices)`, which makes a whole
/// batch, or `get(index)`, whose results `collate` gets as a vector. LibTorch's
/// datasets work too, with `map`. The loader keeps a copy of the dataset, which
/// may be a pointer.
template <typename Dataset, typename Collate = DefaultCollate>
class DataLoader : public BatchOrder {
public:
  using Batch = decltype(detail::fetch_batch(
      std::declval<Dataset &>(), std::declval<Collate &>(), torch::Tensor()));

  explicit DataLoader(Dataset dataset, LoaderOptions options = {},
                      Collate collate = {})
      : BatchOrder(detail::rows_in(dataset), std::move(options)),
        dataset_(std::move(dataset)), collate_(std::move(collate)) {}

  /// Starts a pass. A loader makes one at a time.
  detail::BatchIterator<DataLoader, Batch> begin() {
    open_pass();
    return detail::BatchIterator<DataLoader, Batch>(*this);
  }
  std::default_sentinel_t end() const { return {}; }

private:
  friend class detail::BatchIterator<DataLoader, Batch>;
  template <typename> friend class Prefetcher;

  void open_pass() { start_pass(detail::rows_in(dataset_)); }

  Fetch fetch_into(std::optional<Batch> &batch) {
    return [&](const torch::Tensor &indices) {
      batch.emplace(detail::fetch_batch(dataset_, collate_, indices));
    };
  }

  std::optional<Batch> advance() {
    std::optional<Batch> batch;
    fetch_next(fetch_into(batch), /*early=*/false);
    hand_out();
    return batch;
  }

  Dataset dataset_;
  Collate collate_;
};

} // namespace nntidy
