#pragma once

#include "engine/case_list.hpp"
#include "experiment/description.hpp"

namespace cuvette::detail::engine {

/// Runs a job: construction, setup, the steps of its mode, and teardown. `existing` is an object of
/// the experiment to use, in place of a new one.
///
/// A failure that belongs to one case and leaves the device usable ends that case alone. Any other
/// is thrown, after teardown, and belongs to the cases of the last step that began.
void run_job(const description& experiment, const cases::job& work,
             const cases::job_options& options, const job_listener& listener,
             void* existing = nullptr);

}  // namespace cuvette::detail::engine
