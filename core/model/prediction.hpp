#pragma once

#include "model/machine.hpp"

// The time of a launch, from its trace and a machine profile. docs/model.md derives the terms.
namespace cuvette::detail::model {

/// Waiting, transfers and work overlap only in part: they add as this power. One value serves all
/// kernels and machines.
inline constexpr double overlap_exponent = 3;

enum class limiter : std::uint8_t { launch, dispatch, latency, dram, l2, l1, atomics, arithmetic };

/// The time that a launch would take if only this limited it, in nanoseconds, by `limiter`.
struct launch_costs {
  std::array<double, 8> terms{};
  double time_ns = 0;
  double resident = 0;  ///< blocks on the GPU at once

  double& operator[](limiter which) { return terms.at(static_cast<std::size_t>(which)); }
  limiter largest() const;
};

struct launch_conditions {
  double registers = 0;  ///< of a thread; 0 if no GPU build has told
  double flops = 0;
  bool double_precision = false;
  bool cold_cache = true;
};

launch_costs estimate(const machine& profile, const results::launch_trace& launch,
                      const launch_conditions& conditions);

/// For a case with its `trace`. The registers come from `launch`, if it has them.
results::prediction_record predict(const machine& profile, const results::case_record& traced,
                                   bool cold_cache);

/// For streaming these bytes.
double dram_time(const machine& profile, double read, double written);

double resident_blocks(const machine& profile, double threads, double shared_bytes,
                       double registers);

}  // namespace cuvette::detail::model
