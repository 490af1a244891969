#include "results/record.hpp"

namespace cuvette {

const char* to_string(status value) {
  constexpr std::array names{"ok",      "unchecked",    "wrong",  "crashed",
                             "timeout", "launch_error", "skipped"};
  return names.at(static_cast<std::size_t>(value));
}

namespace detail::results {

const experiment_record* run_context::find_experiment(std::string_view name) const {
  const auto found = std::ranges::find(experiments, name, &experiment_record::name);
  return found != experiments.end() ? &*found : nullptr;
}

std::string run_context::baseline_of(std::string_view experiment) const {
  const experiment_record* found = find_experiment(experiment);
  return found != nullptr ? found->baseline : baseline_variant;
}

std::vector<std::string> run_context::sizes_of(std::string_view experiment) const {
  const experiment_record* found = find_experiment(experiment);
  return found != nullptr ? found->sizes : std::vector<std::string>{size_axis};
}

bool case_record::bears_out_prediction() const {
  if (!time_ns || !predicted) return false;
  const double time = time_ns->median;
  constexpr double first_margin = 1.5;  // release 0.1.0 gave no range
  if (predicted->high_ns == 0)
    return time < first_margin * predicted->time_ns && predicted->time_ns < first_margin * time;
  // A doubt widens the range until it holds almost any time.
  return predicted->doubts.empty() && time >= predicted->low_ns && time <= predicted->high_ns;
}

bool case_record::rankable() const {
  return (state == status::ok || state == status::unchecked) && time_ns && time_ns->median > 0 &&
         !(measured && measured->below_floor);
}

void case_record::skip(skip_cause cause) {
  constexpr std::array messages{"ruled out by feasible()", "needs a GPU", "it launches nothing",
                                "needs another architecture"};
  state = status::skipped;
  skipped_because = cause;
  message = messages.at(static_cast<std::size_t>(cause));
}

const char* to_string(skip_cause cause) {
  constexpr std::array names{"infeasible", "needs_gpu", "launches_nothing", "needs_architecture"};
  return names.at(static_cast<std::size_t>(cause));
}

const char* to_string(run_mode mode) {
  constexpr std::array names{"run", "check", "tune", "profile", "predict"};
  return names.at(static_cast<std::size_t>(mode));
}

const char* to_string(verdict value) {
  constexpr std::array names{"cannot tell", "faster", "slower"};
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace detail::results
}  // namespace cuvette
