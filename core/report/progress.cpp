#include "report/progress.hpp"

#include <unistd.h>

#include <cmath>
#include <utility>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace cuvette::detail::report {

std::string progress_line(std::size_t done, std::size_t total, double seconds) {
  constexpr std::size_t width = 24;
  std::string bar(total > 0 ? width * done / total : width, '#');
  bar.resize(width, ' ');
  std::string line = fmt::format("[{}] {}/{} cases", bar, done, total);
  if (done == 0) return line;
  const long left =
      std::lround(seconds * static_cast<double>(total - done) / static_cast<double>(done));
  if (left >= 3600) return fmt::format("{}, {} h {} min left", line, left / 3600, left / 60 % 60);
  return fmt::format("{}, {}{} s left", line, left >= 60 ? fmt::format("{} min ", left / 60) : "",
                     left % 60);
}

progress_bar::progress_bar()
    : on_terminal_(isatty(STDERR_FILENO) != 0 && base::environment("TERM") != "dumb") {}

void progress_bar::advance() {
  if (++done_ == total_) clear();
}

void progress_bar::draw() {
  if (done_ == total_ || !on_terminal_ || since_start_.seconds() < 1 ||
      since_drawn_.seconds() < 0.2)
    return;
  // The cursor goes back to the start, so that a kernel's printf overwrites the bar.
  base::write_all(STDERR_FILENO, progress_line(done_, total_, since_start_.seconds()) + "\x1B[K\r");
  since_drawn_ = {};
  visible_ = true;
}

void progress_bar::clear() {
  if (std::exchange(visible_, false)) base::write_all(STDERR_FILENO, "\r\x1B[K");
}

}  // namespace cuvette::detail::report
