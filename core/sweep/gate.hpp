#pragma once

#include "cases/plan.hpp"
#include "results/compare.hpp"
#include "sweep/worker_pool.hpp"

namespace cuvette::detail::sweep {

/// An earlier run, which a new one must not fall behind.
struct gate {
  results::run before;
  results::compare_options options;
};

/// The cases of `all` that look slower than they were.
std::vector<results::case_id> find_suspects(const gate& against, const results::run& all);

/// Times suspects again in fresh workers, in turns with the rest of their problems as before. The
/// second measurement replaces the first, whichever is better, and so does any failure.
void measure_again(const std::vector<results::case_id>& suspects, results::run& all,
                   worker_pool& workers, const cases::plan& chosen, const dispatch_options& options,
                   dispatch_listener listener);

}  // namespace cuvette::detail::sweep
