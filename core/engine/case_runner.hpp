#pragma once

#include "engine/case_list.hpp"
#include "engine/measure/sampler.hpp"
#include "engine/verify/problem_data.hpp"

namespace cuvette::detail {

/// Verifies and times the cases of a problem that has been set up.
class case_runner {
 public:
  case_runner(const problem& live, problem_data& data, case_list& cases, const job_options& options,
              stream_view on);

  void run();

 private:
  using index_list = std::vector<std::size_t>;

  /// Runs a step of one case. An exception ends that case, unless it also ends the device's use.
  void attempt(std::size_t index, const char* step, const std::function<void()>& action);

  void plan(std::size_t index);
  void take_over(std::size_t index);
  void launch(std::size_t index);
  void verify(std::size_t index, const char* note = "");
  void run_without_data(std::size_t index);
  void profile(std::size_t index);

  std::optional<std::size_t> fixed_repetitions() const;
  std::optional<std::size_t> baseline_of(std::size_t index, const index_list& among) const;
  sampler make_sampler();
  void measure(const index_list& indices);
  void tune();
  void record_time(const sampler& samples, std::size_t index);

  const problem& live_;
  problem_data& data_;
  case_list& cases_;
  const job_options& options_;
  stream_view on_;
  std::vector<geometry> shapes_;
};

}  // namespace cuvette::detail
