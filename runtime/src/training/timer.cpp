#include <c10/core/impl/VirtualGuardImpl.h>
#include <nntidy/timer.h>

#include <iomanip>

namespace nntidy {

Phase StepTimes::bottleneck() const {
  if (compute == ideal())
    return Phase::Compute;
  return prepare == ideal() ? Phase::Prepare : Phase::Transfer;
}

std::ostream &operator<<(std::ostream &out, const StepTimes &times) {
  constexpr std::array verdicts = {
      "prepare; gather whole batches, or do less for each row",
      "transfer; send narrower dtypes, or keep the data on the device",
      "compute"};
  return out << c10::str(
             std::fixed, std::setprecision(2), "prepare ", 1e3 * times.prepare,
             " ms, transfer ", 1e3 * times.transfer, " ms, compute ",
             1e3 * times.compute, " ms: ", 1e3 * times.serial(), " ms a step, ",
             1e3 * times.ideal(), " ms if overlapped. The bottleneck is ",
             verdicts.at(static_cast<size_t>(times.bottleneck())), ".");
}

StepTimer::Span::Span(StepTimer *timer, Phase phase)
    : timer_(timer), phase_(phase) {
  if (timer && !timer->device_.is_cpu() && phase != Phase::Prepare) {
    timer->collect(/*wait=*/false);
    start_ = timer->mark();
  }
  began_ = std::chrono::steady_clock::now();
}

StepTimer::Span::~Span() {
  // A step that threw is no sample, and its device may refuse another event.
  if (!timer_ || std::uncaught_exceptions() > 0)
    return;
  if (!start_) {
    timer_->add(phase_, std::chrono::duration<double>(
                            std::chrono::steady_clock::now() - began_)
                            .count());
    return;
  }
  try {
    timer_->pending_.push_back({phase_, std::move(*start_), timer_->mark()});
  } catch (...) {
    timer_->failure_ = std::current_exception();
  }
}

void StepTimer::follow(c10::Device device) {
  if (follows_ && device.type() == device_.type())
    device_ = device;
}

c10::Event StepTimer::mark() const {
  // LibTorch's own default for an event turns timing off.
  c10::Event event(device_.type(), c10::EventFlag::BACKEND_DEFAULT);
  event.record(c10::impl::VirtualGuardImpl(device_.type()).getStream(device_));
  return event;
}

void StepTimer::add(Phase phase, double seconds) {
  Total &total = totals_.at(static_cast<size_t>(phase));
  if (++total.spans > warm_up_)
    total.seconds += seconds;
}

void StepTimer::collect(bool wait) {
  if (failure_)
    std::rethrow_exception(std::exchange(failure_, nullptr));
  for (; !pending_.empty() && (wait || pending_.front().stop.query());
       pending_.pop_front()) {
    const auto &[phase, start, stop] = pending_.front();
    if (wait)
      stop.synchronize();
    add(phase, start.elapsedTime(stop) / 1e3);
  }
}

StepTimes StepTimer::times() {
  collect(/*wait=*/true);
  const auto &[prepare, transfer, compute] = totals_;
  const int64_t steps = compute.spans - warm_up_;
  TORCH_CHECK(steps > 0, "No step has been timed: there were ", compute.spans,
              " spans of Phase::Compute, and the warm-up takes ", warm_up_,
              ".");
  return {steps, prepare.seconds / steps, transfer.seconds / steps,
          compute.seconds / steps};
}

} // namespace nntidy
