// The part of `ordering` that carries ordinary writes over to the asynchronous proxy.

#include "simt/checker/ordering.hpp"

namespace cuvette::detail::simt {

void ordering::proxy_fence(lane_group threads, code_site site, memory_space space) {
  proxy_fences_[static_cast<int>(space)].push_back(
      {act_of(threads, false), site, known_to(threads)});
  ++now_;
}

// The fence may be the writer's, the user's, or that of any thread between them.
bool ordering::is_fenced_across_proxies(const deed& write, int thread, memory_space space) const {
  const std::vector<fence_of_proxies>& fences = proxy_fences_[static_cast<int>(space)];
  const std::int64_t writer = block_at(write.time);
  const auto lies_between = [&](const fence_of_proxies& fence) {
    const bool is_near = block_at(fence.time) == writer && !write.asynchronous;
    const bool has_acquired = is_known(write, fence.known);
    if (!has_acquired && !(is_near && fence.follows(write))) return false;
    bool joins = false;
    fence.threads.for_each_thread([&](int fencer) {
      joins = joins || ((has_acquired || fence.view.sees(fencer, write)) &&
                        precedes({fence.time, fencer}, thread));
    });
    return joins;
  };
  return std::any_of(first_since(fences, write.time), fences.end(), lies_between);
}

std::optional<code_site> ordering::latest_proxy_fence(memory_space space) const {
  const std::vector<fence_of_proxies>& fences = proxy_fences_[static_cast<int>(space)];
  if (fences.empty()) return std::nullopt;
  return fences.back().site;
}

}  // namespace cuvette::detail::simt
