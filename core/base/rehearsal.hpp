#pragma once

#include <cuvette/detail/function_ref.hpp>

#include <optional>
#include <string>

namespace cuvette::detail::base {

/// Runs `action` in a silent copy of this process, and gives the first kilobyte of what it returns;
/// nothing if it throws, crashes or takes too long. The copy cannot use a GPU.
std::optional<std::string> rehearse(function_ref<std::string()> action, double seconds);

}  // namespace cuvette::detail::base
