#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <thread>
#include <vector>

namespace nntidy::detail {

/// Threads that make the batches from `first` up to `end`, and hand them over
/// in order.
class Workers {
public:
  using Job = std::function<std::shared_ptr<void>(int64_t batch)>;

  /// At most `window` batches are ready or under way.
  Workers(int64_t threads, int64_t window, int64_t first, int64_t end, Job job);
  Workers(const Workers &) = delete;
  /// Waits for the batches that are under way.
  ~Workers();

  /// Waits for the next batch, and throws what making it threw.
  std::shared_ptr<void> take();

private:
  struct Outcome {
    std::shared_ptr<void> batch;
    std::exception_ptr error;
  };

  void work(const std::stop_token &stop);

  const Job job_;
  const int64_t window_, end_;
  std::mutex mutex_;
  std::condition_variable_any room_, ready_;
  /// The next batch to hand over, and the next to start.
  int64_t taken_, started_;
  std::map<int64_t, Outcome> outcomes_;
  /// Last, so that they end before the rest.
  std::vector<std::jthread> threads_;
};

} // namespace nntidy::detail
