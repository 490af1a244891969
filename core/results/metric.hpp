#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// CUPTI's names of the metrics that are read by default.
namespace cuvette::detail::results::metric {

/// In a list of metrics, it stands for all of `defaults` that the chip has.
inline constexpr const char* default_set = "default";

inline constexpr const char* instructions = "smsp__inst_executed.sum";
inline constexpr const char* load_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
inline constexpr const char* store_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum";
inline constexpr const char* atom_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum";
inline constexpr const char* red_requests = "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum";
inline constexpr const char* load_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
inline constexpr const char* store_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";
inline constexpr const char* atom_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum";
inline constexpr const char* red_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum";
inline constexpr const char* shared_loads = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum";
inline constexpr const char* shared_stores = "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum";
inline constexpr const char* shared_atomics =
    "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum";
inline constexpr const char* dram_read = "dram__bytes_read.sum";
inline constexpr const char* dram_written = "dram__bytes_write.sum";

/// In nanoseconds: the time that the busy shares are of.
inline constexpr const char* duration = "gpu__time_duration.sum";

// In percent.
inline constexpr const char* issue_busy = "sm__issue_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* alu_busy =
    "sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* fma_busy =
    "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* fp64_busy =
    "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* xu_busy =
    "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* tensor_busy =
    "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* l1_busy = "l1tex__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* l2_busy = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* dram_busy = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr const char* l1_hits = "l1tex__t_sector_hit_rate.pct";
inline constexpr const char* l2_hits = "lts__t_sector_hit_rate.pct";
inline constexpr const char* occupancy = "sm__warps_active.avg.pct_of_peak_sustained_active";

inline constexpr std::array defaults{
    instructions,  load_requests, store_requests, atom_requests, red_requests,  load_sectors,
    store_sectors, atom_sectors,  red_sectors,    shared_loads,  shared_stores, shared_atomics,
    dram_read,     dram_written,  duration,       issue_busy,    alu_busy,      fma_busy,
    fp64_busy,     xu_busy,       tensor_busy,    l1_busy,       l2_busy,       dram_busy,
    l1_hits,       l2_hits,       occupancy};

inline bool is_default(std::string_view name) {
  return std::ranges::find(defaults, name) != defaults.end();
}

}  // namespace cuvette::detail::results::metric
