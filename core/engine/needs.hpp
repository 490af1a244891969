#pragma once

#include <cuvette/architecture.hpp>
#include <cuvette/detail/description.hpp>

#include <string>

namespace cuvette::detail::engine {

/// Why a variant cannot run, or nothing. `gpu` is 90 for compute capability 9.0, and 0 for an
/// emulator, which becomes whatever the code was compiled for.
std::string unmet_need(architecture needed, int gpu, architecture compiled);

/// On the device at hand.
std::string unmet_need(const variant_entry& variant);

}  // namespace cuvette::detail::engine
