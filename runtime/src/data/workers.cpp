#include "workers.h"

namespace nntidy::detail {

Workers::Workers(int64_t threads, int64_t window, int64_t first, int64_t end,
                 Job job)
    : job_(std::move(job)), window_(window), end_(end), taken_(first),
      started_(first) {
  for (int64_t i = 0; i < std::min(threads, end - first); ++i)
    threads_.emplace_back([this](const std::stop_token &stop) { work(stop); });
}

Workers::~Workers() {
  for (std::jthread &thread : threads_)
    thread.request_stop();
}

void Workers::work(const std::stop_token &stop) {
  std::unique_lock lock(mutex_);
  for (;;) {
    room_.wait(lock, stop, [&] { return started_ < taken_ + window_; });
    if (stop.stop_requested() || started_ == end_)
      return;
    const int64_t batch = started_++;
    lock.unlock();
    Outcome outcome;
    try {
      outcome.batch = job_(batch);
    } catch (...) {
      outcome.error = std::current_exception();
    }
    lock.lock();
    outcomes_.emplace(batch, std::move(outcome));
    if (batch == taken_)
      ready_.notify_one();
  }
}

std::shared_ptr<void> Workers::take() {
  std::unique_lock lock(mutex_);
  ready_.wait(lock, [&] { return outcomes_.contains(taken_); });
  Outcome outcome = std::move(outcomes_.extract(taken_++).mapped());
  lock.unlock();
  room_.notify_one();
  if (outcome.error)
    std::rethrow_exception(outcome.error);
  return std::move(outcome.batch);
}

} // namespace nntidy::detail
