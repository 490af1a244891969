#pragma once

#include "results/record.hpp"

// A machine profile: what the probes measured on one GPU. docs/files.md describes the file.
namespace cuvette::detail::model {

/// What a block of this size costs on a GPU that is full of such blocks, in nanoseconds.
struct block_costs {
  double threads = 0;
  double dispatch_ns = 0;  ///< from one block's start to the next's, on the whole GPU
  double turnover_ns = 0;  ///< of its life, apart from the waits below
  double round_ns = 0;     ///< a wait for global memory
  double barrier_ns = 0;
};

/// Of one multiprocessor, in its cycles. The defaults were measured on an H100, and stand in for
/// profiles from before these were.
struct pipe_rates {
  // From one warp instruction to the next.
  double integer = 0.515;
  double multiply = 0.510;
  double wide_multiply = 1.02;
  double fp16 = 0.262;
  double special = 2.03;
  double shuffle = 1.02;
  double constant = 2.03;  ///< a load from constant memory

  // In one cycle.
  double mma = 1155;  ///< multiply-adds
  double mma_fp64 = 61;
  double wgmma = 1775;
  double l2_bytes = 45;

  // Until the result can be used.
  double special_wait = 17;
  double shuffle_wait = 24;
  double shared_wait = 23;
  double l1_wait = 39;
  double barrier_wait = 12;
  double barrier_turn = 2;  ///< more, for each warp

  double integer_atomic = 1.45;  ///< from one lane's to the next on the same address
};

/// Bandwidths are in GB/s and rates in billions a second, so both are also per nanosecond.
struct machine {
  std::string name;
  results::device_record device;
  std::string driver;
  std::string measured;  ///< the date

  double launch_floor_ns = 0;
  double dram_latency_ns = 0;
  double l2_latency_ns = 0;
  double atomic_turn_ns = 0;  ///< from one atomic to the next on the same address
  double dram_copy_bandwidth = 0;
  double dram_read_bandwidth = 0;
  double dram_write_bandwidth = 0;
  double l2_read_bandwidth = 0;
  double l2_write_bandwidth = 0;
  double shared_bandwidth = 0;
  double dram_scattered_reads = 0;
  double dram_scattered_writes = 0;
  double l2_scattered_reads = 0;
  double l2_scattered_writes = 0;
  double l2_scattered_atomics = 0;
  double fp32_rate = 0;
  double fp64_rate = 0;
  std::vector<block_costs> blocks;  ///< by size
  std::optional<pipe_rates> pipes;

  pipe_rates rates() const { return pipes.value_or(pipe_rates{}); }

  /// Interpolated between the measured sizes.
  block_costs costs_of(double threads) const;
};

/// Throws a `usage_error` that names the file and the cause.
machine read_machine(const std::string& path);
std::string to_json(const machine& profile);

/// The profiles in these folders; of two with one name, the first. Unreadable files are skipped.
std::vector<machine> machines_in(const std::vector<std::string>& folders);

/// Reads a file, or finds a profile by name. Throws `usage_error`, with the known names, otherwise.
machine find_machine(const std::string& name_or_path, const std::vector<std::string>& folders);

}  // namespace cuvette::detail::model
