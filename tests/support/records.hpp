#pragma once

#include "results/record.hpp"

/// A verified case, known to a hundredth of its time.
inline cuvette::detail::results::case_record timed(const std::string& variant, std::int64_t n,
                                                   double ns) {
  cuvette::detail::results::case_record record;
  record.id.experiment = "copy";
  record.id.variant = variant;
  record.id.params = {{"n", n}};
  record.time_ns = {ns, ns * 0.995, ns * 1.005};
  record.bytes = 8 * static_cast<double>(n);
  return record;
}

inline cuvette::detail::results::case_record broken(const std::string& variant, std::int64_t n) {
  cuvette::detail::results::case_record record = timed(variant, n, 1);
  record.state = cuvette::status::wrong;
  record.time_ns.reset();
  return record;
}

inline cuvette::detail::results::run gpu_run(
    std::vector<cuvette::detail::results::case_record> cases) {
  cuvette::detail::results::run all{.context = {}, .cases = std::move(cases)};
  all.context.where = cuvette::detail::backend::target::gpu;
  all.context.device.name = "a GPU";
  return all;
}
