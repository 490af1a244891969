#pragma once

#include <cuvette/status.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "device/identity.hpp"
#include "results/launch_trace.hpp"

// The content of a results file, which docs/files.md describes field by field.
namespace cuvette::detail {

using axis_value = std::variant<std::int64_t, double, std::string>;
using axis_values = std::vector<std::pair<std::string, axis_value>>;

struct interval {
  double median = 0;
  double low = 0;
  double high = 0;
};

enum class verdict : std::uint8_t { cannot_tell, faster, slower };

struct speedup {
  interval ratio;  ///< the other's time over this one's, at 99 %
  verdict outcome = verdict::cannot_tell;
};

struct measurement {
  std::string timer;
  double floor_ns = 0;
  std::int64_t samples = 0;
  std::string stopped_by;
  double seconds = 0;
  bool below_floor = false;  ///< it cannot be told from an empty kernel
};

struct launch_record {
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  std::int64_t dynamic_shared_bytes = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t registers = 0;
  std::int64_t local_bytes = 0;
  double occupancy = 0;
};

struct prediction_record {
  std::string machine;
  axis_values params;  ///< if it is for another size than the case's
  double time_ns = 0;
  double roofline_ns = 0;
  std::string limiter;
  std::string advice;
};

struct case_record {
  std::string experiment;
  std::string variant;
  axis_values params;
  status state = status::ok;
  std::string message;
  std::optional<interval> time_ns;
  double bytes = 0;
  double flops = 0;
  std::optional<measurement> measured;
  std::optional<speedup> over_baseline;
  std::optional<launch_record> launch;
  std::optional<prediction_record> predicted;
  std::vector<std::string> warnings;
  std::string device_uuid;
  std::vector<launch_trace> trace;  ///< on its way to a prediction, and never stored

  /// Whether it has a time that may enter a ratio or a fit.
  bool rankable() const;

  /// In GB/s and GFLOP/s; 0 if there is none.
  double bandwidth() const { return rankable() ? bytes / time_ns->median : 0; }
  double flop_rate() const { return rankable() ? flops / time_ns->median : 0; }
};

using backend::device_record;

struct shard_record {
  std::int64_t index = 0;
  std::int64_t count = 1;
  std::string sweep;  ///< a digest of all shards' cases
};

struct run_context {
  std::string backend;
  device_record device;
  std::string command;
  std::string cache;
  std::uint64_t seed = 0;
  std::string driver;
  std::string runtime;
  std::string compiler;
  std::string revision;
  std::string build;
  std::string cuvette;
  std::string started;
  std::optional<shard_record> shard;

  bool emulated() const { return backend == "cpu"; }
};

struct results {
  run_context context;
  std::vector<case_record> cases;
  bool complete = true;
};

/// The message of a case that an experiment's `feasible` ruled out.
inline constexpr const char* infeasible_message = "ruled out by feasible()";

const char* to_string(verdict value);
std::string to_string(const axis_value& value);

/// "n=2^20 tile=16".
std::string to_string(const axis_values& values);

const axis_value* find_axis(const axis_values& values, std::string_view name);
axis_values without_axis(axis_values values, std::string_view name);
std::optional<double> as_number(const axis_value* value);

/// "copy/optimized n=2^20".
std::string title(const case_record& record);

/// Equal for the same case, whatever the order of its axes or the spelling of their numbers.
std::string case_key(const case_record& record);

/// Puts cases into the order of `keys`. Any others come first.
void sort_like(std::vector<case_record>& cases, const std::vector<std::string>& keys);

}  // namespace cuvette::detail
