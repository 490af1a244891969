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
