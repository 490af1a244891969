#pragma once

#include <cuvette/status.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/identity.hpp"
#include "device/target.hpp"
#include "results/case_id.hpp"
#include "results/launch_trace.hpp"

// The content of a results file, which docs/files.md describes field by field.
namespace cuvette::detail::results {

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

  std::optional<double> host_ns{};    ///< that a host variant's call takes to return
  std::optional<double> clock_ghz{};  ///< of the multiprocessors, while it was timed
  std::optional<double> joules{};     ///< that the whole card draws for one launch

  /// The `stopped_by` of a case that lost a heat of tuning, and so has few samples.
  static constexpr const char* dropped = "dropped";
  bool was_dropped() const { return stopped_by == dropped; }
};

/// The worst over all outputs. It is infinite for a NaN, and then null in a file.
struct error_record {
  double max_absolute = std::numeric_limits<double>::infinity();
  double max_relative = std::numeric_limits<double>::infinity();

  void include(const error_record& other) {
    max_absolute = std::max(max_absolute, other.max_absolute);
    max_relative = std::max(max_relative, other.max_relative);
  }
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

/// By CUPTI's names, such as "smsp__inst_executed.sum".
using counter_values = std::map<std::string, double>;

struct prediction_record {
  std::string machine;
  axis_values params;  ///< if it is for another size than the case's
  double time_ns = 0;
  double roofline_ns = 0;
  std::string limiter;
  std::string advice;
  std::string busiest{};              ///< the unit with most to do, even if the launch mostly waits
  double low_ns = 0, high_ns = 0;     ///< the range; 0 in files of release 0.1.0
  std::vector<std::string> doubts{};  ///< what the kernel does that the model does not cover
  counter_values counters{};          ///< as emulated
};

/// What stands in for hardware counters that were asked for, and could not be read.
struct emulated_counters_record {
  std::string machine;
  axis_values params;  ///< if they are for another size than the case's
  counter_values values;
};

enum class skip_cause : std::uint8_t {
  infeasible,
  needs_gpu,
  launches_nothing,
  needs_architecture
};

enum class warning_kind : std::uint8_t { other, above_peak, of_checker };

/// A doubt that is no failure. A file keeps its text alone.
struct warning {
  std::string text;
  warning_kind kind = warning_kind::other;
};

/// A fault, at its place in the source.
struct finding {
  std::string kind;       ///< such as "data race"
  std::string file{};     ///< empty if it is not known
  std::int64_t line = 0;  ///< from 1; 0 if it is not known
  std::string message{};
  bool accepted = false;  ///< by a comment on that line
};

struct case_record {
  case_id id;
  status state = status::ok;
  std::string message;
  std::optional<skip_cause> skipped_because;
  std::optional<bool> timing_only;  ///< set only if true: its variant computes something else
  std::optional<error_record> error;
  std::optional<interval> time_ns;
  double bytes = 0;
  double flops = 0;
  std::optional<measurement> measured;
  std::optional<speedup> over_baseline;
  std::optional<launch_record> launch;
  std::optional<prediction_record> predicted;
  counter_values counters;  ///< of one launch, and always measured
  std::optional<emulated_counters_record> emulated_counters;
  std::vector<warning> warnings;
  std::vector<finding> findings;
  std::string device_uuid;
  std::optional<std::int64_t> place;  ///< in a shard: among the cases of all shards, from 1
  std::vector<launch_trace> trace;    ///< on its way to a prediction, and never stored

  void skip(skip_cause cause);

  /// Whether it has a time that may enter a ratio or a fit.
  bool rankable() const;

  /// Whether its time is what the model has predicted, so that the limiter can be trusted.
  bool bears_out_prediction() const;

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

enum class run_mode : std::uint8_t { run, check, tune, profile, predict };

const char* to_string(run_mode mode);

/// What a file knows of an experiment besides its cases. Those of release 0.1.0 have none.
struct experiment_record {
  std::string name;
  std::string file{};                ///< from the working folder, if it lies within that
  std::vector<std::string> axes{};   ///< those that make a problem: no constants, no block size
  std::vector<std::string> sizes{};  ///< the size axes among them
  std::string baseline = baseline_variant;
};

struct run_context {
  backend::target where = backend::target::gpu;
  device_record device;
  std::string command;  ///< a `run_mode`, if this release wrote it
  std::string cache;
  std::string timing;  ///< "bursts" or "sustained"; release 0.1.0 had a method of its own, and none
  std::uint64_t seed = 0;
  std::string driver;
  std::string runtime;
  std::string compiler;
  std::string revision;
  std::string build;
  std::string cuvette;
  std::string started;
  std::optional<shard_record> shard;
  std::vector<experiment_record> experiments;

  /// Null if the file does not describe it.
  const experiment_record* find_experiment(std::string_view name) const;

  /// The variant that an experiment's speed-ups are measured against.
  std::string baseline_of(std::string_view experiment) const;

  /// The names of an experiment's size axes; `n` where the file does not tell.
  std::vector<std::string> sizes_of(std::string_view experiment) const;

  std::string backend_name() const { return backend::traits_of(where).backend; }
  bool emulated() const { return backend::traits_of(where).emulated; }
  bool predicted() const { return where == backend::target::model; }
  bool made_by(run_mode mode) const { return command == to_string(mode); }
};

struct run {
  run_context context;
  std::vector<case_record> cases;
  bool complete = true;
};

const char* to_string(verdict value);
const char* to_string(skip_cause cause);

}  // namespace cuvette::detail::results
