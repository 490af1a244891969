#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cuvette::detail::sweep {

enum class build_output : std::uint8_t { to_stderr, discarded };

/// Runs a build script, and returns its exit status. Whatever it has started ends with this
/// process, and with an interruption, which is thrown.
int run_build(std::vector<std::string> words, build_output output);

}  // namespace cuvette::detail::sweep
