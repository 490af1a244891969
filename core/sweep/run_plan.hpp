#pragma once

#include <exception>

#include "cases/plan.hpp"
#include "model/prediction.hpp"
#include "sweep/gate.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::sweep {

struct plan_options {
  dispatch_options dispatch{};
  std::optional<results::shard_record> shard{};
  std::string results_path{};                  ///< a file that is whole after each case
  bool resume = false;                         ///< keep the cases in that file, and run the rest
  std::vector<std::string> sanitizer_tools{};  ///< of compute-sanitizer, if the target is the GPU
  std::optional<model::machine>
      predict_for{};              ///< `run_mode::predict` needs it, and a run may have it
  bool keep_workers = false;      ///< for a further plan
  const gate* against = nullptr;  ///< cases that look slower than there are measured again

  /// CUPTI's names of metrics, or `results::metric::default_set`. Each case that passes gets them
  /// as its `counters`, or where they cannot be read as its `emulated_counters`.
  std::vector<std::string> counters{};
  bool emulates_counters = true;  ///< not for a caller that traces the cases itself

  predictor predict = model::predict;  ///< under `run_mode::predict`
};

struct plan_listener {
  std::function<void(std::size_t cases)> start = [](std::size_t) {};
  std::function<void(const results::case_record&)> finished = [](const results::case_record&) {};
  std::function<void(const std::string&)> note = [](const std::string&) {};
  std::function<void(const std::string&)> warning = [](const std::string&) {};
  /// Before any case runs, if the counters that were asked for cannot be read.
  std::function<void(const std::string& why)> no_counters = [](const std::string&) {};
  std::function<void()> tick = [] {};  ///< several times a second
};

struct plan_outcome {
  results::run all;                ///< in the plan's order
  std::exception_ptr early_end{};  ///< why not all cases have run

  /// Throws that, for a caller that has no use for a part.
  const results::run& whole() const;
};

/// The one way to run cases, in any mode. It verifies, times or traces them; measures again those
/// that a gate suspects; reads their counters; and, if there is a machine to predict for, adds
/// predictions to the times.
plan_outcome run_plan(worker_pool& workers, cases::plan chosen, const plan_options& options,
                      const plan_listener& listener = {});

}  // namespace cuvette::detail::sweep
