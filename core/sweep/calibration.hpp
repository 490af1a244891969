#pragma once

#include "sweep/run_plan.hpp"

namespace cuvette::detail::sweep {

/// For workers that hold the probes, on one GPU.
pool_options for_probes(std::string device);

/// Runs the probes, and returns the GPU's profile. `warn` hears each doubt about a time once.
model::machine run_probes(worker_pool& probes, const std::function<void(const std::string&)>& warn);

}  // namespace cuvette::detail::sweep
