#pragma once

#include "results/launch_trace.hpp"
#include "simt/tracer/requests.hpp"

// What one request asks of L1 and shared memory. The rules were read off an H100's counters.
namespace cuvette::detail::simt {

struct line_touch {
  std::uintptr_t line;   ///< its address, over 128
  std::uint8_t sectors;  ///< a bit each
  std::uint8_t bytes;
};

/// Appends the lines of a range, and joins the first to the last one there if they are the same.
void add_lines(byte_range range, std::vector<line_touch>& lines);

/// The lines that some lanes of a request touch, in order.
void find_lines(const warp_request& request, unsigned lanes, std::vector<line_touch>& lines);

bool is_scattered(const warp_request& request);

struct bank_passes {
  int taken = 0;
  int least = 0;   ///< without conflicts
  int cycles = 0;  ///< a part of the warp takes its time even if it is idle
};

/// Through the 32 banks. With `take_turns`, lanes that aim at one word do not share a pass.
bank_passes count_bank_passes(const warp_request& request, bool take_turns);

}  // namespace cuvette::detail::simt
