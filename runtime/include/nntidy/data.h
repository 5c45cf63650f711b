// Datasets, and a loader that gives Python's batches.
#pragma once

#include <nntidy/batch.h>
#include <nntidy/batch_source.h>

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
  /// Threads that make batches ahead of the loop. They share the dataset and
  /// the collation, and each batch draws from a generator of its own.
  int64_t workers = 0;
  /// The batches that may be ready or under way, for each worker.
  int64_t prefetch_factor = 2;
  /// Each rank gets its share of each batch, so `batch_size` counts the rows of
  /// all ranks.
  ProcessGroup *group = nullptr;
};

/// A CPU generator of its own: Python's `torch.Generator().manual_seed(seed)`.
at::Generator make_generator(uint64_t seed);

namespace detail {

class Workers;

/// A loader's threads. They read the loader, so as its first base this stops
/// them before a copy or a move. The next batch starts others.
struct WorkerSlot {
  WorkerSlot() = default;
  WorkerSlot(const WorkerSlot &other) { other.workers.reset(); }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it only stops threads.
  WorkerSlot &operator=(const WorkerSlot &other) {
    workers.reset();
    other.workers.reset();
    return *this;
  }

  mutable std::shared_ptr<Workers> workers;
};

} // namespace detail

/// The part of a loader that does not depend on its dataset: which rows make
/// each batch, and how far a pass has come. That is its state in a
/// `Checkpoint`.
class BatchOrder : detail::WorkerSlot, public BatchSource {
public:
  /// Throws if there would be no batch.
  BatchOrder(int64_t rows, LoaderOptions options);

  /// The number of batches in a pass.
  int64_t size() const;
  int64_t rows() const { return rows_; }

  std::optional<int64_t> length() const override { return size(); }
  int64_t batch_rows() const override;
  void rewind() override;

  /// After a state from the middle of a pass is loaded, the next loop takes up
  /// the rest of that pass. Any other loop starts a new one.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

private:
  template <typename, typename> friend class DataLoader;
  template <typename> friend class Prefetcher;

  /// Makes the batch of some rows, on any thread.
  using Make = std::function<std::shared_ptr<void>(const torch::Tensor &rows)>;

  void stop_workers() { workers.reset(); }
  void start_pass(int64_t rows);
  /// The next batch, or null at the end of the pass. It is `early` if the batch
  /// before it has yet to be used.
  std::shared_ptr<void> fetch_next(const Make &make, bool early);
  /// Counts the batch that was fetched, or ends the pass if none was.
  void hand_out();
  std::shared_ptr<void> take_from_workers(const Make &make);
  Value settings() const;
  /// This rank's rows of a batch, as places in the order.
  detail::Share share_of(int64_t batch) const;
  torch::Tensor indices_of(int64_t batch) const;

  int64_t rows_;
  LoaderOptions options_;
  /// Undefined between passes.
  torch::Tensor order_;
  /// What the workers' generators of this pass come from.
  int64_t seed_ = 0;
  bool resuming_ = false, exhausted_ = false;
  /// The global generator as it was before an early fetch. A dataset may draw
  /// from it, and a resumed run must fetch that batch again with the same
  /// numbers.
  torch::Tensor random_before_;
};

namespace detail {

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

  DataLoader(const DataLoader &) = default;
  DataLoader(DataLoader &&) = default;
  DataLoader &operator=(const DataLoader &) = default;
  DataLoader &operator=(DataLoader &&) = default;
  ~DataLoader() override { stop_workers(); }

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

  Batch make(const torch::Tensor &indices) {
    if (indices.numel() > 0)
      return detail::fetch_batch(dataset_, collate_, indices);
    // A collation needs an example, even for a rank that has no row.
    Batch batch = detail::fetch_batch(dataset_, collate_, indices.new_zeros(1));
    detail::keep_rows(batch, 1, 0, 0);
    return batch;
  }

  std::optional<Batch> fetch(bool early) {
    const auto batch = std::static_pointer_cast<Batch>(fetch_next(
        [this](const torch::Tensor &indices) {
          return std::make_shared<Batch>(make(indices));
        },
        early));
    return batch ? std::optional<Batch>(std::move(*batch)) : std::nullopt;
  }

  std::optional<Batch> advance() {
    std::optional<Batch> batch = fetch(/*early=*/false);
    hand_out();
    return batch;
  }

  Dataset dataset_;
  Collate collate_;
};

} // namespace nntidy
