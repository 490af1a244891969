#pragma once

#include <string>

/// Checks each variant of the experiment in STEM.cu at awkward sizes, as `cuvette check` does.
void check_experiment(const std::string& stem, bool on_gpu);
