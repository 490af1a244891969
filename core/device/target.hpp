#pragma once

#include <array>
#include <cstdint>

namespace cuvette::detail::backend {

/// Where a case runs. Ask `traits_of` for what follows from that, so that a new executor is a row.
enum class target : std::uint8_t {
  gpu,
  gpu_checked,  ///< under compute-sanitizer
  cpu,
  cpu_checked,  ///< with every access reported to the checker or the tracer
  model,        ///< nowhere: its time is a prediction
  ptx,
  ptx_checked  ///< with its unoptimized code too
};

struct target_traits {
  target which;
  const char* backend;  ///< its name in results files and after --backend
  const char* flavor;   ///< the build of a worker that it takes
  bool emulated;        ///< its times say nothing about a GPU, and its default sizes are small
  bool checks_accesses;
  bool runs_gpu_only;
};

inline constexpr std::array targets{
    target_traits{target::gpu, "gpu", "gpu", false, false, true},
    target_traits{target::gpu_checked, "gpu", "gpu", false, true, true},
    target_traits{target::cpu, "cpu", "cpu", true, false, false},
    target_traits{target::cpu_checked, "cpu", "check", true, true, false},
    target_traits{target::model, "predicted", "check", false, false, false},
    target_traits{target::ptx, "ptx", "ptx", true, false, true},
    target_traits{target::ptx_checked, "ptx", "ptx-check", true, true, true}};

constexpr const target_traits& traits_of(target where) {
  return targets.at(static_cast<std::size_t>(where));
}

}  // namespace cuvette::detail::backend
