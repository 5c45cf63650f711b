// Copies the next batch to a device while this one is used.
#pragma once

#include <nntidy/data.h>
#include <nntidy/stream.h>
#include <nntidy/timer.h>

#include <c10/core/Stream.h>

namespace nntidy {
namespace detail {

/// Moves one batch at a time to an accelerator, on a stream of its own.
class Transfer {
public:
  explicit Transfer(c10::Device device);
  Transfer(const Transfer &) = delete;
  /// Waits for the copies that still read its buffers.
  ~Transfer();

  /// Copies the CPU's tensors to pinned buffers, once those are free again.
  void stage(const std::vector<torch::Tensor *> &batch);
  /// Starts to copy what was staged. The tensors then must not be used until
  /// `finish`.
  void start(StepTimer *timer);
  /// Makes the current stream, and not the host, wait for the copies.
  void finish();

private:
  struct Slot {
    std::vector<torch::Tensor> buffers;
    c10::Event copied;
  };

  c10::Stream stream_;
  /// One is filled while the other is read.
  std::array<Slot, 2> slots_;
  size_t turn_ = 0;
  std::vector<torch::Tensor *> staged_;
  std::vector<torch::Tensor> arriving_;
};

} // namespace detail

/// A loader's batches, on `device`:
///
///     for (auto [x, y] : nntidy::Prefetcher(loader, device)) ...
///
/// On an accelerator the next batch is copied from pinned memory while the
/// loop's body works on this one. On the CPU, batches come as they are. It
/// takes whatever a `StreamLoader` does, too.
template <typename Loader> class Prefetcher {
  using Source = decltype(detail::as_source(std::declval<Loader &>()));

public:
  using Batch = std::remove_reference_t<Source>::Batch;

  /// With a `timer`, the loop's body counts as compute. Without `ahead`, a
  /// batch is fetched after the body before it has run, and overlaps only what
  /// that left queued.
  Prefetcher(Loader &loader, c10::Device device, StepTimer *timer = nullptr,
             bool ahead = true)
      : loader_(detail::as_source(loader)), timer_(timer),
        ahead_(ahead && !device.is_cpu()) {
    if (timer)
      timer->follow(device);
    if (!device.is_cpu())
      transfer_ = std::make_unique<detail::Transfer>(device);
  }

  int64_t size() const { return loader_.size(); }
  /// The loader, or the `StreamLoader` around it.
  auto &source() { return loader_; }

  detail::BatchIterator<Prefetcher, Batch> begin() {
    compute_.reset();
    loader_.open_pass();
    if (ahead_)
      fetch(/*early=*/false);
    return detail::BatchIterator<Prefetcher, Batch>(*this);
  }
  std::default_sentinel_t end() const { return {}; }

private:
  friend class detail::BatchIterator<Prefetcher, Batch>;

  void fetch(bool early) {
    next_.reset();
    {
      const StepTimer::Span span(loader_.at_end() ? nullptr : timer_,
                                 Phase::Prepare);
      std::optional<Batch> batch = loader_.fetch(early);
      if (!batch)
        return;
      next_.emplace(std::move(*batch));
      std::vector<torch::Tensor *> tensors;
      for_each_tensor(
          *next_, [&](torch::Tensor &tensor) { tensors.push_back(&tensor); });
      if (!transfer_) {
        for (torch::Tensor *tensor : tensors)
          *tensor = tensor->cpu();
        return;
      }
      transfer_->stage(tensors);
    }
    transfer_->start(timer_);
  }

  std::optional<Batch> advance() {
    compute_.reset();
    if (!ahead_)
      fetch(/*early=*/false);
    std::optional<Batch> batch = std::exchange(next_, std::nullopt);
    loader_.hand_out();
    if (!batch)
      return batch;
    if (transfer_)
      transfer_->finish();
    if (ahead_)
      fetch(/*early=*/true);
    compute_.emplace(timer_, Phase::Compute);
    return batch;
  }

  Source loader_;
  StepTimer *timer_;
  bool ahead_;
  std::unique_ptr<detail::Transfer> transfer_;
  std::optional<Batch> next_;
  std::optional<StepTimer::Span> compute_;
};

} // namespace nntidy
