#include "simt/warp.hpp"

#include <algorithm>

namespace cuvette::detail::simt {
namespace {

// A GPU leaves the value of an absent lane undefined. This is NaN or -1, so its use shows.
constexpr std::uint64_t undefined_value = ~std::uint64_t{0};

std::int64_t combine(warp_operation operation, std::int64_t a, std::int64_t b) {
  switch (operation) {
    case warp_operation::min:
      return std::min(a, b);
    case warp_operation::max:
      return std::max(a, b);
    case warp_operation::bit_and:
      return a & b;
    case warp_operation::bit_or:
      return a | b;
    case warp_operation::bit_xor:
      return a ^ b;
    default:
      return a + b;
  }
}

}  // namespace

unsigned warp::complete(int lane, bool settled) {
  const request& mine = requests_[lane];
  const bool asks_who_is_active = mine.operation == warp_operation::active_mask;
  const unsigned expected = mine.mask & live_;
  if ((expected & ~waiting_) != 0 && !(asks_who_is_active && settled)) return 0;

  unsigned lanes = 0;
  for_each_lane(expected & waiting_, [&](int other) {
    const request& theirs = requests_[other];
    const bool together = asks_who_is_active ? theirs.site == mine.site : theirs.mask == mine.mask;
    if (theirs.operation == mine.operation && together) lanes |= 1U << other;
  });
  if (lanes != expected && !asks_who_is_active) return 0;

  const bool same_for_all =
      mine.operation != warp_operation::shuffle && mine.operation != warp_operation::match;
  const std::uint64_t common = same_for_all ? evaluate(lane, lanes) : 0;
  for_each_lane(lanes, [&](int each) {
    results_[each] = same_for_all ? common : evaluate(each, lanes);
    parties_[each] = lanes;
  });
  waiting_ &= ~lanes;
  return lanes;
}

std::uint64_t warp::evaluate(int lane, unsigned lanes) const {
  const request& mine = requests_[lane];
  const auto lanes_with = [&](std::uint64_t value) {
    unsigned found = 0;
    for_each_lane(lanes, [&](int i) { found |= requests_[i].value == value ? 1U << i : 0; });
    return found;
  };
  switch (mine.operation) {
    case warp_operation::sync:
    case warp_operation::active_mask:
      return lanes;
    case warp_operation::shuffle: {
      const int source = mine.source & 31;
      return (lanes >> source & 1) != 0 ? requests_[source].value : undefined_value;
    }
    case warp_operation::ballot:
      return lanes_with(1);
    case warp_operation::match:
      return lanes_with(mine.value);
    default: {
      auto total = static_cast<std::int64_t>(mine.value);
      for_each_lane(lanes & ~(1U << lane), [&](int i) {
        total = combine(mine.operation, total, static_cast<std::int64_t>(requests_[i].value));
      });
      return total;
    }
  }
}

}  // namespace cuvette::detail::simt
