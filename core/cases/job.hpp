#pragma once

#include "results/record.hpp"

namespace cuvette::detail::cases {

/// Cases of one problem. They share its data, and are timed in turns.
using job = std::vector<results::case_id>;

struct job_options {
  results::run_mode mode = results::run_mode::run;
  std::uint64_t seed = 1;
  bool cold_cache = true;
  bool sustained = false;        ///< time each case once the clock has settled under its load
  double precision = 0.001;      ///< sampling ends once the median is known within this share
  double budget_seconds = 0.02;  ///< or once a case has had this long

  std::string baseline{};     ///< for the experiments that have a variant of this name
  std::string dump_folder{};  ///< for the data of cases that fail

  bool checks_full_shape = false;  ///< in a check, see that the GPU's size could be launched too

  /// If there are any, the worker reads these counters in place of verifying and timing. It is
  /// `run_plan` that sets them, for its stage of counting.
  std::vector<std::string> counted_metrics{};
  bool counts_one_kernel = false;  ///< each case is known to launch one kernel, and nothing else

  // For predicting.
  int multiprocessors = 1;    ///< of the GPU that the trace is for
  bool at_full_size = false;  ///< trace at the full defaults of the sizes, whatever the case's own
  bool names_lines = false;   ///< give each statement its source line, even where that is slow
  bool lists_code = false;    ///< add the text of the PTX and the cubin to a trace
};

/// What a worker says of some metrics.
struct counter_support {
  std::vector<std::string> flaws;  ///< for each, why its chip cannot count it; empty if it can
  std::string obstacle;            ///< why it can read no counters at all; empty if it can
};

/// What a worker is doing, so that a crash or a hang can be charged to the right cases.
enum class job_step : std::uint8_t {
  start_up,
  construction,
  data,
  setup,
  launch_hook,
  reference,
  launch,
  timing,  ///< the one step that cases take together although any one of them may be to blame
  teardown
};

inline const char* to_string(job_step step) {
  constexpr std::array names{"start-up", "construction",  "preparing the data",
                             "setup",    "a launch hook", "the reference",
                             "a launch", "timing",        "teardown"};
  return names.at(static_cast<std::size_t>(step));
}

}  // namespace cuvette::detail::cases
