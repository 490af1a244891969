#pragma once

#include <array>
#include <map>
#include <vector>

#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

/// One instruction of one warp.
struct warp_request {
  code_site site = 0;
  int warp = 0;
  std::size_t size = 0;
  access_form form{};
  unsigned lanes = 0;
  lane_addresses addresses{};
  std::vector<std::pair<const region*, unsigned>> regions{};  ///< with their lanes

  void join(unsigned these, const lane_addresses& at, const region* where) {
    lanes |= these;
    if (these == ~0U) {
      addresses = at;
    } else {
      for_each_lane(these, [&](int lane) { addresses[lane] = at[lane]; });
    }
    for (auto& [known, its] : regions) {
      if (known != where) continue;
      its |= these;
      return;
    }
    regions.emplace_back(where, these);
  }
};

/// Regroups accesses that come lane by lane as a GPU issues them: the k-th visits of a warp's lanes
/// to one place in the code are one request.
class request_collector {
 public:
  void add(const memory_instruction& single) {
    const int lane = std::countr_zero(single.threads.lanes);
    place& at = places_[{single.threads.warp, single.site}];
    const std::size_t visit = at.visits[lane]++;
    if (visit == at.requests.size()) {
      at.requests.push_back(all_.size());
      all_.push_back({single.site, single.threads.warp, single.size, single.form});
    }
    all_[at.requests[visit]].join(single.threads.lanes, single.addresses, &single.where);
  }

  /// Hands over all requests so far. Call it where the threads are in step again.
  template <class Take>
  void flush(const Take& take) {
    for (warp_request& request : all_) take(request);
    all_.clear();
    places_.clear();
  }

 private:
  struct place {
    std::array<std::size_t, warp_size> visits{};
    std::vector<std::size_t> requests;
  };

  std::vector<warp_request> all_;
  std::map<std::pair<int, code_site>, place> places_;  // by warp and site
};

}  // namespace cuvette::detail::simt
