// Where the time of a training step goes.
#pragma once

#include <c10/core/Event.h>

#include <array>
#include <chrono>
#include <deque>
#include <exception>

namespace nntidy {

enum class Phase { Prepare, Transfer, Compute };

/// Seconds for one step, on average.
struct StepTimes {
  int64_t steps = 0;
  double prepare = 0, transfer = 0, compute = 0;

  Phase bottleneck() const;
  /// With the phases one after another.
  double serial() const { return prepare + transfer + compute; }
  /// With the phases overlapped perfectly, when the slowest sets the pace.
  double ideal() const { return std::max({prepare, transfer, compute}); }
};

/// One line with the times, the bottleneck and what to try.
std::ostream &operator<<(std::ostream &out, const StepTimes &times);

/// Give one to a `Prefetcher` or to `fit`, or mark the phases yourself:
///
///     nntidy::StepTimer timer(device);
///     { auto span = timer.measure(nntidy::Phase::Compute); update(); }
///     std::cout << timer.times() << '\n';
///
/// An accelerator's transfers and compute are timed by events on its current
/// stream, so the host does not wait until it asks for `times()`.
class StepTimer {
public:
  /// The first `warm_up` spans of each phase, which load kernels and fill the
  /// allocator, are left out.
  explicit StepTimer(c10::Device device, int64_t warm_up = 1)
      : device_(device), follows_(!device.has_index()), warm_up_(warm_up) {}

  /// A timer for `kCUDA`, with no index, times this GPU from now on. A
  /// `Prefetcher` calls it with its own.
  void follow(c10::Device device);

  /// Lasts until it is destroyed.
  class Span {
  public:
    /// Does nothing without a timer.
    Span(StepTimer *timer, Phase phase);
    Span(const Span &) = delete;
    ~Span();

  private:
    StepTimer *timer_;
    Phase phase_;
    std::chrono::steady_clock::time_point began_;
    std::optional<c10::Event> start_;
  };

  [[nodiscard]] Span measure(Phase phase) { return {this, phase}; }

  /// Throws if no step has been timed.
  StepTimes times();

private:
  struct Pending {
    Phase phase;
    c10::Event start, stop;
  };
  struct Total {
    int64_t spans = 0;
    double seconds = 0;
  };

  c10::Event mark() const;
  void add(Phase phase, double seconds);
  void collect(bool wait);

  c10::Device device_;
  bool follows_;
  int64_t warm_up_;
  /// The device's error at the end of a span, which the next call throws.
  std::exception_ptr failure_;
  std::deque<Pending> pending_;
  std::array<Total, 3> totals_{};
};

} // namespace nntidy
