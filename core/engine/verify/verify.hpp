#pragma once

#include "engine/launcher.hpp"

namespace cuvette::detail::engine {

/// Computes the reference, launches each open case, and ends those that are wrong.
void verify(const launcher& run);

/// Launches the open cases on new input, with integers from their whole range.
void verify_on_new_input(const launcher& run);

/// Launches cases once more after they were timed, on new input if the reference is quick. Those
/// that are wrong now lose their time, and others their speed-up over them.
void verify_again(const launcher& run, const index_list& timed);

}  // namespace cuvette::detail::engine
