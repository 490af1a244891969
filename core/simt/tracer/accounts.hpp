#pragma once

#include <map>
#include <set>
#include <tuple>

#include "simt/tracer/reuse.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail::simt {

/// What machine code makes of a site's accesses.
struct site_facts {
  int statement = 0;
  std::size_t issued_size = 0;  ///< for each lane, if `ptxas` has merged it with its neighbours
  bool is_merged = false;       ///< into a neighbour, or found to be needless
  bool bypasses_l1 = false;
  bool is_gathered = false;  ///< an atomic that one lane makes for its warp
  bool is_on_integers = false;
  bool loads_matrix = false;  ///< a matrix load, which comes in two halves if it transposes
  bool counts_lanes = false;  ///< an increment, for which lanes at one address take no turns
};

/// Adds up requests, by statement and buffer.
class access_accounts {
 public:
  explicit access_accounts(first_touch before_access) : before_access_(before_access) {}

  /// Call it before the access takes place, so that its data is there.
  void prepare(const memory_instruction& instruction);

  /// `block` numbers the sampled ones. These two return how many lines they have added.
  std::size_t add(warp_request& request, const site_facts& facts, line_history& history, int block);
  std::size_t add_bulk(const memory_instruction& copy, int statement, line_history& history);

  void add_private(results::access_space space, const private_access& access, int statement);
  void end_block(line_history& history) { history.settle(accesses_); }

  /// Sets the buffers and the accesses of a launch that has its counts of blocks.
  void fill(results::launch_trace& launch) const;

 private:
  struct atomics_in_line {
    double turns = 0;
    double quick_turns = 0;
    std::set<int> blocks;
  };

  std::size_t account(int statement, results::access_space space, access_form form,
                      const region* where);
  void add_shared(warp_request& request, const site_facts& facts);
  void find_copied_lines(const warp_request& request, unsigned lanes);
  bool combines(const warp_request& request);
  double queue_atomics(const warp_request& request, unsigned lanes, int buffer, int block,
                       bool on_integers);

  first_touch before_access_;
  std::vector<results::access_trace> accesses_;
  std::vector<std::size_t> most_sectors_;               // in a request of each
  std::vector<std::vector<std::size_t>> of_statement_;  // its accesses
  std::vector<std::pair<const region*, results::buffer_trace>> buffers_;
  std::map<std::pair<int, std::uintptr_t>, atomics_in_line> atomics_;  // by buffer and line
  std::vector<line_touch> lines_;                                      // of the latest request
  bool is_first_half_ = false;
  lane_addresses destinations_{};  // of the latest asynchronous copy
  std::optional<std::tuple<int, std::uintptr_t, std::uintptr_t>> latest_store_;  // warp, lines
};

}  // namespace cuvette::detail::simt
