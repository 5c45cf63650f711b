// Batches from LibTorch's loaders, and from streams of unknown length.
#pragma once

#include <nntidy/batch.h>
#include <nntidy/batch_source.h>

namespace nntidy {

template <typename Loader> class Prefetcher;

struct StreamOptions {
  /// Every rank reads the same stream, and keeps its share of each batch.
  ProcessGroup *group = nullptr;
  /// Each rank reads other rows, and keeps its batches whole. Their streams may
  /// differ in length.
  bool sharded = false;
};

/// The part of a `StreamLoader` that does not depend on its source.
class StreamOrder : public BatchSource {
public:
  std::optional<int64_t> length() const override { return {}; }
  int64_t batch_rows() const override { return rows_; }
  void rewind() override;

  /// A source that is `Stateful` is saved with it, and goes on from there. Any
  /// other is read again from its start, with the global generator as it was
  /// then, up to the batch that the saved pass had reached.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

protected:
  explicit StreamOrder(StreamOptions options);

  /// Null if the source keeps no state.
  virtual Stateful *own_state() const = 0;
  virtual void open_source() = 0;
  /// Reads a batch, and returns its rows; nothing at the end.
  virtual std::optional<int64_t> read_source() = 0;
  /// The tensors of that batch.
  virtual std::vector<at::Tensor> tensors_read() = 0;

  void open_pass();
  /// Reads on. The result is this rank's share, or nothing at the end of the
  /// pass. It is `early` if the batch before it has yet to be used.
  std::optional<detail::Share> fetch_next(bool early);
  /// Counts the batch that was fetched, or ends the pass if none was.
  void hand_out();

private:
  Value settings() const;
  void replay();
  /// Whether any rank has a batch.
  bool agree_on(std::optional<int64_t> rows);
  void compare_first_batches();

  bool sharded_;
  /// The global generator when the pass began; undefined between passes.
  at::Tensor random_at_start_;
  /// The source's state before an early fetch.
  std::string state_before_;
  std::optional<detail::Share> fetched_;
  int64_t rows_ = 0;
  bool resuming_ = false, has_batch_ = false;
  /// This rank's shard has ended, and another's goes on.
  bool ended_ = false;
};

namespace detail {

template <typename Range>
concept iterable = requires(Range &range) { range.begin() != range.end(); };

/// A range, or a pointer to one, as `make_data_loader` returns.
template <typename Held>
concept batch_range =
    iterable<Held> || iterable<decltype(*std::declval<Held &>())>;

template <typename Held> auto &source_in(Held &held) {
  if constexpr ((!iterable<Held> && requires { held.operator->(); }) ||
                std::is_pointer_v<Held>)
    return *held;
  else
    return held;
}

/// Takes one batch at a time from a function.
template <typename Source> struct Reader {
  using Batch = std::invoke_result_t<Source &>::value_type;

  void open(Source &) {}
  std::optional<Batch> next(Source &source) { return source(); }
};

/// The same from a range. It reads no batch before it is asked for, so a source
/// may fill the same tensors again.
template <iterable Source> struct Reader<Source> {
  using Iterator = decltype(std::declval<Source &>().begin());
  using Batch = std::remove_cvref_t<decltype(*std::declval<Iterator &>())>;

  void open(Source &source) {
    at.reset();
    at = std::make_unique<Iterator>(source.begin());
    started = false;
  }
  std::optional<Batch> next(Source &source) {
    if (std::exchange(started, true))
      ++*at;
    if (!(*at != source.end()))
      return std::nullopt;
    if constexpr (std::is_copy_constructible_v<Batch>)
      return **at;
    else
      return std::move(**at);
  }

  std::unique_ptr<Iterator> at;
  bool started = false;
};

} // namespace detail

/// Makes a loader of a range of batches, such as a loader of LibTorch's, or of
/// a function that returns each batch and then `std::nullopt`:
///
///     nntidy::StreamLoader train(torch::data::make_data_loader(data, 64));
///
/// `fit`, `evaluate` and `Prefetcher` do this themselves for a range. It keeps
/// the source, which may be a pointer.
template <typename Held> class StreamLoader final : public StreamOrder {
  using Source = std::remove_reference_t<decltype(detail::source_in(
      std::declval<Held &>()))>;

public:
  using Batch = detail::Reader<Source>::Batch;

  explicit StreamLoader(Held source, StreamOptions options = {})
      : StreamOrder(options), held_(std::move(source)) {}
  /// A pass refers to the source where it lies.
  StreamLoader(const StreamLoader &) = delete;

  /// Starts a pass. A loader makes one at a time.
  detail::BatchIterator<StreamLoader, Batch> begin() {
    open_pass();
    return detail::BatchIterator<StreamLoader, Batch>(*this);
  }
  std::default_sentinel_t end() const { return {}; }

private:
  friend class detail::BatchIterator<StreamLoader, Batch>;
  template <typename> friend class Prefetcher;

  Source &source() const { return detail::source_in(held_); }

  Stateful *own_state() const override {
    if constexpr (std::is_convertible_v<Source *, Stateful *>)
      return &source();
    else
      return nullptr;
  }

  void open_source() override { reader_.open(source()); }

  std::optional<int64_t> read_source() override {
    std::optional<Batch> batch = reader_.next(source());
    read_.reset();
    if (!batch)
      return std::nullopt;
    return detail::rows_of(read_.emplace(std::move(*batch)));
  }

  std::vector<at::Tensor> tensors_read() override {
    std::vector<at::Tensor> tensors;
    detail::walk_tensors<false>(
        read_, [&](const at::Tensor &tensor) { tensors.push_back(tensor); });
    return tensors;
  }

  std::optional<Batch> fetch(bool early) {
    const std::optional<detail::Share> share = fetch_next(early);
    if (!share)
      return std::nullopt;
    if (!read_) {
      if constexpr (std::is_default_constructible_v<Batch>)
        return Batch();
      else
        TORCH_CHECK(false, "This rank's stream has ended before the others', "
                           "and its batch has no default to stand in.");
    }
    Batch batch = std::move(*read_);
    read_.reset();
    if (const int64_t rows = detail::rows_of(batch); rows != share->rows)
      detail::keep_rows(batch, rows, share->start, share->rows);
    return batch;
  }

  std::optional<Batch> advance() {
    std::optional<Batch> batch = fetch(/*early=*/false);
    hand_out();
    return batch;
  }

  mutable Held held_;
  detail::Reader<Source> reader_;
  std::optional<Batch> read_;
};

namespace detail {

template <typename Loader>
concept own_loader =
    std::derived_from<std::remove_cvref_t<Loader>, BatchSource>;

template <typename Loader>
concept loader = own_loader<Loader> || batch_range<Loader>;

/// The loader itself, or a stream that refers to it.
template <loader Loader> decltype(auto) as_source(Loader &loader) {
  if constexpr (own_loader<Loader>)
    return loader;
  else
    return StreamLoader(&source_in(loader));
}

} // namespace detail
} // namespace nntidy
