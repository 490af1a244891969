#pragma once

#include <cuvette/detail/function_ref.hpp>
#include <cuvette/error.hpp>
#include <cuvette/stream.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cuvette::detail::backend {

/// What a piece of work does on the device, which decides how it can be timed.
enum class work_shape : std::uint8_t {
  kernel,       ///< one that Cuvette launches itself; the rest are host variants
  one_launch,   ///< of a kernel
  several,      ///< kernels, copies or graphs, on any streams
  heavy_chain,  ///< the same one after another, with kernels of many blocks among them
  opaque        ///< the device's records miss a part of it, or would distort it
};

struct timed_work {
  std::function<void()> before;  ///< untimed
  std::function<void()> launch;  ///< if empty, an empty kernel, which shows the timer's floor
  work_shape shape = work_shape::kernel;
};

struct timing_conditions {
  bool cold_cache = true;
  stream_view on{};
};

struct timing {
  double nanoseconds = 0;   ///< floor included
  const char* method = "";  ///< "cupti", "events", …: another takes over when one fails
  double scatter_ns = 0;    ///< by how much the same work may differ in another process, at 95 %
};

struct timed_batch {
  std::vector<timing> timings;  ///< in the order of the work
  double seconds = 0;           ///< of the whole call, flushes and waiting included
};

class counter_reader;

class timer {
 public:
  timer() = default;
  timer(const timer&) = delete;
  timer& operator=(const timer&) = delete;
  virtual ~timer() = default;

  /// Finds the shape of a host variant's work, and may run it for that.
  virtual work_shape survey(const timed_work& work, const timing_conditions& /*conditions*/) {
    return work.shape;
  }

  /// It runs a `heavy_chain` twice for each timing, and all other work once.
  virtual timed_batch time(const std::vector<timed_work>& batch,
                           const timing_conditions& conditions) = 0;

  /// Of the multiprocessors, at this moment.
  virtual std::optional<double> clock_ghz() const { return std::nullopt; }

  /// Runs `load`, and gives the card's mean power meanwhile. That takes some tenths of a second.
  virtual std::optional<double> watts_during(function_ref<void()> load) const {
    load();
    return std::nullopt;
  }

  /// What spoils its measurements at this moment, each with advice.
  virtual std::vector<std::string> disturbances(bool /*expects_power_limit*/) const { return {}; }

  /// Throws `error`, with the cause, if there are none to read.
  virtual counter_reader& counters() { throw error("no GPU is in use"); }
};

}  // namespace cuvette::detail::backend
