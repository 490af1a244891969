#pragma once

#include "device/timer.hpp"

namespace cuvette::detail::backend {

/// A GPU's hardware counters. Its functions throw `error`, with the cause, where those are denied.
class counter_reader {
 public:
  counter_reader() = default;
  counter_reader(const counter_reader&) = delete;
  counter_reader& operator=(const counter_reader&) = delete;
  virtual ~counter_reader() = default;

  /// Such as "GH100", which decides what metrics there are.
  virtual std::string chip_name() const = 0;

  /// A value for each name. The work is prepared as for timing and launched, once for each pass
  /// that the metrics need.
  virtual std::vector<double> read(const std::vector<std::string>& names, const timed_work& work,
                                   const timing_conditions& conditions) = 0;
};

}  // namespace cuvette::detail::backend
