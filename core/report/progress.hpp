#pragma once

#include <string>

#include "base/stopwatch.hpp"

namespace cuvette::detail::report {

/// A bar on standard error, if that is a terminal, once a run has lasted a second.
class progress_bar {
 public:
  progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar() { clear(); }

  void start(std::size_t total) { total_ = total; }
  void advance();
  void draw();
  void clear();

 private:
  std::size_t total_ = 0;
  std::size_t done_ = 0;
  bool on_terminal_;
  bool visible_ = false;
  base::stopwatch since_start_;
  base::stopwatch since_drawn_;
};

/// "[#####     ] 12/24 cases, 1 min 05 s left".
std::string progress_line(std::size_t done, std::size_t total, double seconds);

}  // namespace cuvette::detail::report
