#pragma once

#include <functional>

#include "model/machine.hpp"

namespace cuvette::detail::model {

/// Times one case of the experiments in apps/probes, given as on the command line.
using probe_runner = std::function<results::case_record(const std::string& variant,
                                                        const std::vector<std::string>& axes)>;

/// Runs the probes, and turns their times into a profile.
machine calibrate(const results::run_context& context, const probe_runner& run);

/// "h200" for "NVIDIA H200", and "geforce-rtx-4090" for "NVIDIA GeForce RTX 4090".
std::string machine_name(const std::string& device_name);

}  // namespace cuvette::detail::model
