#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

struct block_access {
  std::int64_t block;
  lane_access access;
};

enum class suspicion : std::uint8_t {
  race,
  same_value,
  unwritten,      ///< void if the read turns out to race, which is then the cause
  probe,          ///< a weak load against atomics: void if a compare-and-swap validates it
  volatile_flag,  ///< volatile shared memory between warps: void if the kernel has fences
  unfenced        ///< a write, and then an access by the other proxy
};

/// The first example of each suspicion for each pair of sites. Some can be judged only once the
/// launch is over.
class suspect_list {
 public:
  bool has(suspicion kind, code_site earlier, code_site later) const {
    return known_.contains({kind, earlier, later});
  }

  /// For a read of what nothing wrote, the two accesses are the same. `lack` says what would have
  /// ordered them, if more is known than that nothing does.
  void add(suspicion kind, const block_access& earlier, const block_access& later,
           const region& where, std::string lack = {});

  /// A thread's compare-and-swap has followed its load from this site.
  void note_validated(code_site load) { validated_.insert(load); }

  /// Moves those that stand to the log of findings.
  void report(const kernel& code, const geometry& shape, bool has_fences);

 private:
  struct suspect {
    suspicion kind;
    block_access earlier, later;
    std::string element, lack;

    bool involves(code_site site) const {
      return earlier.access.site == site || later.access.site == site;
    }
  };

  std::set<std::tuple<suspicion, code_site, code_site>> known_;
  std::set<code_site> validated_;
  std::vector<suspect> suspects_;
};

}  // namespace cuvette::detail::simt
