#pragma once

#include <cuvette/detail/erased_kernel.hpp>

#include <functional>

#include <set>
#include <tuple>
#include "cases/catalog.hpp"

#include "cases/job.hpp"
#include "engine/failure.hpp"

namespace cuvette::detail::engine {

/// Into the cases of a job.
using index_list = std::vector<std::size_t>;

struct job_listener {
  /// A step begins, which only these cases could be to blame for.
  std::function<void(cases::job_step step, const index_list& suspects)> begin;
  std::function<void(std::size_t index, const results::case_record& record)> finish;
};

struct running_case {
  results::case_record record;
  std::size_t variant;  ///< its place among the experiment's
  // Once it is planned, and unless it runs on the host.
  erased_kernel kernel{};
  geometry shape{};
  std::size_t warnings_before_timing = 0;
  bool open = true;
  std::set<std::tuple<std::string, std::string, std::int64_t>> noted{};  ///< kinds and places
};

/// A job's cases, while it runs. A case is open until the listener has its record. Failures are
/// handed over at once; a success waits, since teardown may yet fail.
class case_list {
 public:
  /// `baseline` counts only if the experiment has a variant of that name.
  case_list(const cases::experiment_info& experiment, const cases::job& work,
            const std::string& baseline, const job_listener& listener);

  std::size_t size() const { return cases_.size(); }
  running_case& operator[](std::size_t index) { return cases_[index]; }
  index_list open() const;

  /// The one of `among` that is a case's baseline.
  std::optional<std::size_t> baseline_of(std::size_t index, const index_list& among) const;

  void begin(cases::job_step step, const index_list& suspects) const {
    listener_.begin(step, suspects);
  }

  /// These end a case without a time.
  void fail(std::size_t index, const failure& cause);

  /// Adds findings and warnings of the checker to a case, each place once.
  void note(std::size_t index, const std::vector<simt::logged_finding>& all);
  void skip(std::size_t index, results::skip_cause cause, const std::string& reason = "");

  void close_rest();

 private:
  void close(std::size_t index);

  const job_listener& listener_;
  std::string baseline_ = results::baseline_variant;
  std::vector<running_case> cases_;
};

}  // namespace cuvette::detail::engine
