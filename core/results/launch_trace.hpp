#pragma once

#include <algorithm>
#include <vector>

#include "results/machine_code.hpp"

// What an emulation sees of a launch, and all that a prediction knows of it. Counts come from a
// sample of blocks, and are scaled to the whole grid.
namespace cuvette::detail::results {

inline constexpr int sector_bytes = 32;  ///< the least that moves between L1 and L2
inline constexpr int burst_bytes = 64;   ///< the least that DRAM delivers
inline constexpr int line_bytes = 128;
inline constexpr int stretch_bytes = 256;     ///< a visit to DRAM for less than this costs extra
inline constexpr int stays_in_l1 = 64 << 10;  ///< a buffer up to this size

/// A request is one instruction of one warp.
struct traffic {
  double requests = 0;
  double scattered_requests = 0;  ///< whose lanes follow no pattern
  double fetching_requests = 0;   ///< for something that no earlier step of the block has fetched
  double combined_requests = 0;   ///< stores that leave L1 together with the one before
  double request_bytes = 0;       ///< that the lanes asked for
  double request_sectors = 0;
  double request_lines = 0;
  double ideal_sectors = 0;  ///< if the distinct bytes of each request lay side by side

  double wavefronts = 0;        ///< passes through the banks, which L1 and shared memory share
  double ideal_wavefronts = 0;  ///< without conflicts
  double l1_cycles = 0;         ///< those, and the time for tags and for filling wide registers

  // What a block touches for the first time.
  double bytes = 0;
  double sectors = 0;
  double bursts = 0;
  double lines = 0;
  double stretches = 0;

  /// Sectors that it touches again, by how many other lines it has touched in between: up to
  /// 2^(i/2) for entry i.
  std::vector<double> repeats{};

  /// Leaves what is touched first as it is.
  void scale_requests(double factor) {
    const double again = request_sectors - sectors;
    for (double* count : {&requests, &scattered_requests, &fetching_requests, &combined_requests,
                          &request_bytes, &request_sectors, &request_lines, &ideal_sectors,
                          &wavefronts, &ideal_wavefronts, &l1_cycles}) {
      *count *= factor;
    }
    for (double& count : repeats)
      count *= std::max(request_sectors - sectors, 0.0) / std::max(again, 1.0);
  }

  void scale(double factor) {
    const std::vector<double> before = repeats;
    scale_requests(factor);
    for (double* count : {&bytes, &sectors, &bursts, &lines, &stretches}) *count *= factor;
    for (std::size_t i = 0; i < before.size(); ++i) repeats[i] = before[i] * factor;
  }
};

enum class access_space : std::uint8_t { global, shared, local, constant };
enum class access_kind : std::uint8_t { read, write, atomic };

/// What one statement does to one buffer, or in one of the other spaces.
struct access_trace {
  int statement = 0;
  access_space space = access_space::global;
  access_kind kind = access_kind::read;
  int buffer = 0;  ///< if it is global
  bool bypasses_l1 = false;
  bool is_bulk = false;  ///< by the copy engine or a `wgmma`, and so no warp's request
  double stride = 0;     ///< elements from lane to lane, in the request with the most sectors
  traffic total{};
};

struct buffer_trace {
  std::string name;
  double size = 0;
  bool holds_doubles = false;
  double atomic_queue = 0;   ///< atomics that the busiest line has to take one after another
  double quick_atomics = 0;  ///< the share of those that are one lane's, on an integer
};

/// A line of PTX that ran or, on the cpu backend, a place that accesses memory.
struct statement_trace {
  std::string file{};
  std::int64_t line = 0;
  std::int64_t ptx_line = 0;
  std::string opcode{};  ///< with its modifiers
  std::string text{};    ///< if listings were asked for
  double runs = 0;
};

struct launch_trace {
  std::string kernel{};
  std::string symbol{};
  double blocks = 0;   ///< 0 for a copy or fill by the runtime
  double threads = 0;  ///< of a block
  double shared_bytes = 0;
  double registers = 0;    ///< of a thread; 0 if they are not known
  double local_bytes = 0;  ///< likewise

  double sampled_blocks = 0;
  double longest_block = 1;  ///< its work, over that of the average one
  double work_spread = 0;    ///< the standard deviation of that ratio

  // For a trace without code: the longest chain of waits in a block, and all shuffles.
  double memory_rounds = 0;
  double cached_rounds = 0;
  double barriers = 0;
  double shuffle_rounds = 0;
  double shuffles = 0;

  // A block's pipeline of bulk loads: its mbarriers, and how often each is filled.
  double bulk_stages = 0;
  double bulk_rounds = 0;

  std::vector<buffer_trace> buffers{};
  std::vector<statement_trace> statements{};
  std::vector<access_trace> accesses{};

  /// What ran, with each instruction behind those that lead to it. The cpu backend has none.
  std::vector<machine_instruction> code{};
  std::vector<std::uint32_t> cubin{};  ///< if listings were asked for
};

}  // namespace cuvette::detail::results
