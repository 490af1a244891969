#pragma once

#include "results/record.hpp"

// What a program's experiments offer, and what may be asked of them: plain data that both the
// engine and the runner understand.
namespace cuvette::detail {

inline constexpr const char* size_axis = "n";
inline constexpr const char* type_axis = "type";
inline constexpr const char* blocksize_axis = "blocksize";

/// The one step that cases take together although any one of them may be to blame for a failure.
inline constexpr const char* timing_step = "timing";

enum class axis_kind : std::uint8_t { integer, single, real, name };

struct axis_info {
  std::string name;
  axis_kind kind = axis_kind::integer;
  axis_value initial{};
  std::int64_t least = 0;  ///< of an integer
  std::int64_t most = 0;
  std::vector<std::string> choices{};  ///< of a name
};

struct variant_info {
  std::string name;
  axis_values constants;
  bool gpu_only = false;
  bool takes_blocksize = false;
};

struct experiment_info {
  std::string name;
  std::string description;
  std::string stem;           ///< of its file
  std::int64_t cpu_size = 0;  ///< replaces the initial `n` in emulation
  bool has_args = false;
  std::vector<axis_info> axes;
  std::vector<variant_info> variants;  ///< the baseline first
};

enum class job_mode : std::uint8_t { run, check, tune, profile, trace };

struct job_options {
  job_mode mode = job_mode::run;
  std::uint64_t seed = 1;
  bool cold_cache = true;
  double precision = 0.001;      ///< sampling ends once the median is known within this share
  double budget_seconds = 0.02;  ///< or once a case has had this long
  int multiprocessors = 1;       ///< of the GPU that a trace is for
};

struct case_request {
  std::size_t variant = 0;
  std::int64_t blocksize = 0;  ///< 0 leaves it to the experiment
};

/// Cases of one problem. They share its data, and are timed in turns.
struct job {
  std::string experiment;
  axis_values params;
  std::vector<case_request> cases;
};

inline axis_value default_value(const experiment_info& experiment, const axis_info& axis,
                                bool emulated) {
  const bool shrinks = emulated && axis.name == size_axis && axis.kind == axis_kind::integer;
  return shrinks ? axis_value(experiment.cpu_size) : axis.initial;
}

/// A record that names the case, and says nothing else yet.
inline case_record blank_record(const experiment_info& experiment, const axis_values& params,
                                const case_request& request) {
  const variant_info& variant = experiment.variants.at(request.variant);
  case_record record;
  record.experiment = experiment.name;
  record.variant = variant.name;
  record.params = params;
  record.params.insert(record.params.end(), variant.constants.begin(), variant.constants.end());
  if (request.blocksize != 0) record.params.emplace_back(blocksize_axis, request.blocksize);
  return record;
}

}  // namespace cuvette::detail
