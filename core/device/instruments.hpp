#pragma once

#include <cuvette/detail/backend.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "device/limits.hpp"
#include "results/launch_trace.hpp"

// The part of the backend interface that only the experiment engine uses.
namespace cuvette::detail::backend {

struct identity {
  std::string uuid;
  std::string compute_capability;
  std::string driver;
  std::string runtime;
  std::size_t memory_bytes = 0;
  double peak_bandwidth = 0;  ///< of DRAM in GB/s, from its clock and bus width
  double clock_ghz = 0;
  int blocks_per_multiprocessor = 0;
  std::size_t shared_bytes_per_multiprocessor = 0;
};

identity identify();

/// Also loads the kernel, which CUDA would otherwise do during its first launch.
kernel_resources inspect(const erased_kernel& kernel);

/// The share of a multiprocessor's threads that such blocks can fill; 0 if unknown.
double occupancy(const erased_kernel& kernel, const geometry& shape);

std::size_t free_memory();

/// Whether a checker watches every access, and so makes guard zones needless.
bool accesses_are_checked();

/// Names an allocation for the checker's messages.
void label(const void* allocation, const std::string& name, std::size_t element_size);

/// Repeats eight bytes over memory that is aligned to eight.
void fill_pattern(void* to, std::uint64_t pattern, std::size_t bytes, stream_view on);

/// What `host_checksum` gives for the same bytes. The memory must be aligned to 16.
std::uint64_t checksum(const void* address, std::size_t bytes, stream_view on);

/// Copies a large array between device and pageable memory, in either direction, and waits.
void upload(void* to, const void* from, std::size_t bytes);
void download(void* to, const void* from, std::size_t bytes);

/// Throws if a launch made behind Cuvette's back, with `<<<>>>`, was refused.
void check_foreign_launches();

struct timed_work {
  std::function<void()> before;  ///< untimed
  std::function<void()> launch;  ///< if empty, an empty kernel, which shows the timer's floor
  bool single_kernel = true;     ///< else it may do anything, on any stream
};

/// Runs each piece of work in order and returns its time in nanoseconds, floor included.
std::vector<double> time(const std::vector<timed_work>& batch, bool cold_cache, stream_view on);

/// The timer that `time` uses for such work. It changes if the preferred one fails.
const char* timer_name(bool single_kernel);

/// Conditions that spoil measurements at this moment, each with advice.
std::vector<std::string> disturbances();

struct trace_options {
  /// Called before bytes of global memory are first read or written by a block.
  std::function<void(std::uintptr_t address, std::size_t size)> before_access;
};

/// Runs `work` with only a sample of each launch's blocks, and returns what they did. These two
/// throw on any backend but the instrumented CPU.
std::vector<launch_trace> trace(const trace_options& options, const std::function<void()>& work);
void emulate_multiprocessors(int count);

/// Runs `work` inside a named range that a profiler can select.
void in_profiler_range(const std::string& name, const std::function<void()>& work);

}  // namespace cuvette::detail::backend
