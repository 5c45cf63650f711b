// Batches from LibTorch's loaders, and from streams of unknown length.
#pragma once

#include <nntidy/batch.h>
#include <nntidy/batch_source.h>

#include <torch/data/dataloader/base.h>

namespace nntidy {

template <typename Loader> class Prefetcher;

struct StreamOptions {
  /// Every rank reads the same stream, and keeps its share of each batch.
  ProcessGroup *group = nullptr;
  /// Each rank reads other rows, and keeps its batches whole. Their streams may
  /// differ in length: a rank that has run out gets a default-constructed
  /// batch.
  bool sharded = false;
};

/// The part of a `StreamLoader` that does not depend on its source.
class StreamOrder : public BatchSource {
public:
  std::optional<int64_t> length() const override { return {}; }
  int64_t batch_rows() const override { return rows_; }
  void rewind() override;

  /// A function that is `Stateful` goes on from its saved state. Any other
  /// source is read again from the start of the pass, with the same random
  /// numbers and any state that it had then.
  Value state_dict() const override;
  void load_state_dict(const Value &state) override;

protected:
  /// The state of a source that `seeks` has its place in a pass.
  StreamOrder(StreamOptions options, bool seeks);

  /// Null if the source keeps no state.
  virtual Stateful *own_state() const = 0;
  virtual void open_source() = 0;
  virtual void close_source() = 0;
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
  std::optional<int64_t> read();
  /// Whether any rank has a batch.
  bool agree_on(std::optional<int64_t> rows);
  void compare_first_batches() const;
  at::Generator new_generator() const;
  /// What a load needs so that the next read is repeated.
  Value place_in_source() const;

  bool sharded_, seeks_;
  /// The global generator when the pass began; undefined between passes.
  at::Tensor random_at_start_;
  /// What reads draw from, so that they do not depend on the loop's draws.
  at::Generator generator_;
  /// The `place_in_source` that a save takes, if the source has moved on since.
  std::string place_;
  /// Fingerprints of the batch that was read last, and of the one handed out.
  std::vector<int64_t> sample_read_, sample_;
  std::optional<detail::Share> fetched_;
  int64_t rows_ = 0;
  bool resuming_ = false, has_batch_ = false, has_drawn_ = false;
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

/// A loader of LibTorch's refuses a new pass while its workers have jobs from
/// the last, and has no public way to drop them.
template <typename... Arguments>
void drop_jobs(torch::data::DataLoaderBase<Arguments...> &loader) {
  struct Inside : torch::data::DataLoaderBase<Arguments...> {
    using torch::data::DataLoaderBase<Arguments...>::shuttle_;
  };
  (loader.*&Inside::shuttle_).drain();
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
  static_assert(!std::derived_from<Source, BatchSource>,
                "This is a loader already, and a stream would hide its ranks");

public:
  using Batch = detail::Reader<Source>::Batch;

  explicit StreamLoader(Held source, StreamOptions options = {})
      : StreamOrder(options, /*seeks=*/!detail::iterable<Source> &&
                                 std::is_convertible_v<Source *, Stateful *>),
        held_(std::move(source)) {}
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
  void close_source() override {
    if constexpr (requires { detail::drop_jobs(source()); })
      detail::drop_jobs(source());
  }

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

template <typename> constexpr bool is_prefetcher = false;
template <typename Loader>
constexpr bool is_prefetcher<Prefetcher<Loader>> = true;

/// The runtime's loader behind any pointer or `Prefetcher`, or else `nullptr`.
template <typename Loader> auto own_loader_in(Loader &loader) {
  auto &inner = source_in(loader);
  if constexpr (own_loader<decltype(inner)>)
    return &inner;
  else if constexpr (is_prefetcher<std::remove_reference_t<decltype(inner)>>)
    return &inner.source();
  else
    return nullptr;
}

/// That loader, or else a stream that refers to the source.
template <loader Loader> decltype(auto) as_source(Loader &loader) {
  if constexpr (std::is_null_pointer_v<decltype(own_loader_in(loader))>)
    return StreamLoader(&source_in(loader));
  else
    return *own_loader_in(loader);
}

} // namespace detail
} // namespace nntidy
