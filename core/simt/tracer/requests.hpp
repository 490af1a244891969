#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "simt/kernel.hpp"

namespace cuvette::detail::simt {

/// One instruction of one warp.
struct warp_request {
  const region* where = nullptr;
  std::size_t size = 0;
  access_form form{};
  std::size_t lanes = 0;
  std::array<std::uintptr_t, 32> addresses{};
};

/// Regroups accesses, which may come lane by lane, as a GPU issues them: the k-th visits of a
/// warp's lanes to one place in the code are one request.
class request_collector {
 public:
  explicit request_collector(int threads) : threads_(threads) {}

  void add(const lane_access& access, const region& where) {
    place& site = places_[access.site];
    if (site.visits.empty()) site.visits.resize(threads_);
    if (site.by_warp.empty()) site.by_warp.resize(ceil_div(threads_, 32));
    std::vector<warp_request>& requests = site.by_warp[access.thread / 32];
    const std::size_t visit = site.visits[access.thread]++;
    if (visit == requests.size()) requests.push_back({&where, access.size, access.form});
    warp_request& request = requests[visit];
    if (request.where == &where) request.addresses[request.lanes++] = access.address;
  }

  /// Hands over all requests so far. Call it where the threads are in step again.
  template <class Take>
  void flush(const Take& take) {
    for (auto& [address, site] : places_) {
      site.visits.clear();
      for (std::vector<warp_request>& requests : site.by_warp) {
        for (const warp_request& request : requests) take(request);
        requests.clear();
      }
    }
  }

 private:
  struct place {
    std::vector<std::size_t> visits;  // by thread
    std::vector<std::vector<warp_request>> by_warp;
  };

  int threads_;
  std::unordered_map<code_site, place> places_;
};

}  // namespace cuvette::detail::simt
