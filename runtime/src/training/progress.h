#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace nntidy::detail {

/// One line on standard error, redrawn in place. Silent unless that is a
/// terminal.
class ProgressBar {
public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar &) = delete;
  ~ProgressBar() { clear(); }

  /// Whether it is time to draw again, which may be worth a wait for the
  /// device.
  bool due() const;
  void draw(const std::string &label, int64_t done,
            std::optional<int64_t> total, double loss);
  void clear();

private:
  using Clock = std::chrono::steady_clock;

  bool enabled_, shown_ = false;
  Clock::time_point first_drawn_, last_drawn_;
  int64_t first_done_ = 0;
};

} // namespace nntidy::detail
