#include "progress.h"

#include <c10/util/StringUtil.h>

#include <iomanip>
#include <iostream>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utility>

namespace nntidy::detail {

ProgressBar::ProgressBar(bool wanted)
    : enabled_(wanted && ::isatty(STDERR_FILENO)) {}

bool ProgressBar::due() const {
  return enabled_ && (!shown_ || Clock::now() - last_drawn_ >
                                     std::chrono::milliseconds(250));
}

void ProgressBar::draw(const std::string &label, int64_t done,
                       std::optional<int64_t> total, double loss) {
  constexpr int64_t cells = 20;
  last_drawn_ = Clock::now();
  if (!std::exchange(shown_, true)) {
    first_drawn_ = last_drawn_;
    first_done_ = done;
  }
  std::string line = c10::str(label, " ", done);
  if (total) {
    const int64_t filled = cells * done / *total;
    line = c10::str(label, " [", std::string(filled, '#'),
                    std::string(cells - filled, '.'), "] ", done, "/", *total);
  }
  line += c10::str(" loss ", std::setprecision(4), loss);
  if (total && done > first_done_)
    line += c10::str(", ",
                     (last_drawn_ - first_drawn_) / (done - first_done_) *
                         (*total - done) / std::chrono::seconds(1),
                     " s left");
  // A line that wraps could not be drawn over.
  winsize window{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
    line = line.substr(0, window.ws_col - 1);
  std::cerr << '\r' + line + "\33[K";
}

void ProgressBar::clear() {
  if (std::exchange(shown_, false))
    std::cerr << "\r\33[K";
}

} // namespace nntidy::detail
