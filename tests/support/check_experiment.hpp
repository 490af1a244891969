#pragma once

#include <string>

/// Checks each variant of the experiment in STEM.cu at awkward sizes, as `cuvette check` does.
/// One that has buffers and verifies nothing fails if it `must_verify`, and is otherwise skipped.
/// Without a GPU it takes the ptx backend, if that is there and `nvcc_has_it`.
void check_experiment(const std::string& stem, bool on_gpu, bool must_verify,
                      bool nvcc_has_it = true);
