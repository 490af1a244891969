#pragma once

#include <functional>
#include <memory>

#include "cpu/observer.hpp"

namespace cuvette::detail::cpu {

using observer_factory = std::function<std::unique_ptr<observer>(const geometry&)>;

/// Runs `work` with every launch watched by an observer from `factory`, instead of the checker.
void observe_launches(const observer_factory& factory, const std::function<void()>& work);

}  // namespace cuvette::detail::cpu
