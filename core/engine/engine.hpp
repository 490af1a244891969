#pragma once

#include <exception>
#include <functional>

#include "experiment/description.hpp"

namespace cuvette::detail {

/// Indices are into the job's cases.
struct job_listener {
  /// A step begins, which only these cases could be to blame for: "the reference", "timing", ….
  std::function<void(const std::vector<std::size_t>& cases, const char* step)> begin;
  std::function<void(std::size_t index, const case_record& record)> finish;
};

/// Runs a job: construction, setup, verification, timing, verification again, teardown.
///
/// A failure that belongs to one case and leaves the device usable ends that case alone. Any other
/// is thrown, after teardown, and belongs to the cases of the last step that began.
void run_job(const description& experiment, const job& work, const job_options& options,
             const job_listener& listener, void* existing = nullptr);

/// The status and message that the exception being handled gives a case.
std::pair<status, std::string> current_failure();

}  // namespace cuvette::detail
