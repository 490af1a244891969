#pragma once

#include "model/explained_run.hpp"
#include "support/records.hpp"

/// A launch that DRAM alone limits, with one line.
inline cuvette::detail::model::explained_launch launch_of(const std::string& kernel, double ns) {
  cuvette::detail::model::explained_launch launch{};
  launch.kernel = launch.symbol = kernel;
  launch.blocks = 1000;
  launch.threads = 256;
  launch.registers = 32;
  launch.time_ns = ns;
  launch.limiter = "DRAM";
  launch.terms = {{"DRAM", ns, ns}};
  launch.occupancy = 1;
  launch.dram_bytes = 1 << 20;
  launch.total = {.instructions = 8000, .sectors = 4000, .ideal_sectors = 4000, .time_ns = ns};
  launch.lines = {{"nowhere.cu", 7, launch.total}};
  return launch;
}

inline cuvette::detail::model::explained_run predicted_run() {
  cuvette::detail::model::explained_run all{gpu_run({})};
  all.predicted.context.where = cuvette::detail::backend::target::model;
  return all;
}

inline void add_case(cuvette::detail::model::explained_run& all, const std::string& variant,
                     std::int64_t n,
                     std::vector<cuvette::detail::model::explained_launch> launches) {
  double ns = 0;
  for (const auto& launch : launches) ns += launch.time_ns;
  auto& record = all.predicted.cases.emplace_back(timed(variant, n, ns));
  record.predicted.emplace().time_ns = ns;
  record.predicted->limiter = launches.at(0).limiter;
  all.launches[record.id] = std::move(launches);
}
