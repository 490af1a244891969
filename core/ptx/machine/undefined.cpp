// A shuffle from an absent lane is harmless if its result is dropped, as it often is. So the result
// is followed through the registers, and is a finding only once it is stored.

#include "base/text.hpp"
#include "ptx/machine/grid.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {

unsigned undefined_lanes(const frame& call, slot which) {
  const auto found = call.undefined.find(which);
  return found != call.undefined.end() ? found->second : 0;
}

void set_undefined(const context& c, slot which, unsigned lanes) {
  unsigned& all = c.call.undefined[which];
  all = (all & ~c.mask) | (lanes & c.mask);
}

void follow_undefined(const context& c, const instruction& in) {
  const auto of_source = [&](int index) { return undefined_lanes(c.call, in.source(index)); };
  unsigned lanes = 0;
  if (in.role == value_role::selects) {
    const unsigned first = c.lanes_with(in.source(2));
    lanes = (of_source(0) & first) | (of_source(1) & ~first) | of_source(2);
  } else if (in.role == value_role::conjoins || in.role == value_role::disjoins) {
    const auto decides = [&](int index) {
      return ~of_source(index) &
             (c.lanes_with(in.source(index)) ^ (in.role == value_role::conjoins ? all_lanes : 0));
    };
    lanes = (of_source(0) | of_source(1)) & ~decides(0) & ~decides(1);
  } else {
    for (int i = 0; i < in.sources(); ++i) lanes |= of_source(i);
  }
  in.for_each_target([&](slot which) { set_undefined(c, which, lanes); });

  const auto& [site, lane, source] = c.own_warp.absent.value();
  if (in.role != value_role::stores || (lanes & c.mask) == 0 || !c.launch.is_first_finding(site))
    return;
  const simt::source_place place = c.launch.kernel.source_line(site);
  simt::finding_log::instance().add(
      simt::finding_kind::absent_lane, place,
      fmt::format(
          "shuffle from an absent lane: {} at {} reads lane {}, which takes no part, and the "
          "undefined value is stored at {}",
          c.launch.name_thread(c.own_block, c.own_warp, lane), place.text(), source,
          c.launch.kernel.source_line(c.call.site_of(in)).text()));
}

}  // namespace cuvette::detail::ptx
