#pragma once

#include <map>
#include <set>

#include "simt/checker/ordering.hpp"
#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

/// Holds the accesses that a block's own threads do not make to its life: those of other blocks of
/// its cluster, and asynchronous ones. Each must come after its start, and before some exit of its.
class visit_checker {
 public:
  visit_checker(const kernel& code, const geometry& shape, const ordering& order)
      : code_(code), shape_(shape), order_(order) {}

  bool has_any() const { return !visits_.empty(); }

  // `block` is the running one.
  void add(std::int64_t block, const memory_instruction& instruction);
  void exit(std::int64_t block, lane_group threads);
  void last_exit(std::int64_t block, code_site site) { endings_[block].site = site; }
  void end_block(std::int64_t block);

 private:
  /// The latest by each lane of one warp, from one site to one block.
  struct visit {
    access_form form;
    std::string array;
    bool is_arrival;
    std::array<moment, warp_size> times{};
  };
  struct route {
    std::int64_t from, to;
    int warp;
    code_site site;

    auto operator<=>(const route&) const = default;
  };
  struct ending {
    knowledge known;  ///< to any of its threads when it exited
    code_site site = 0;
  };

  std::string describe(const route& way, const visit& each, int lane) const;
  void report_late(const route& way, const visit& each, int lane);

  const kernel& code_;
  const geometry& shape_;
  const ordering& order_;
  std::map<route, visit> visits_;
  std::map<std::int64_t, ending> endings_;
  std::set<code_site> reported_;
};

}  // namespace cuvette::detail::simt
