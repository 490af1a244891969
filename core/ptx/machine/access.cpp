#include "ptx/machine/access.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {

void crash(const context& c, const instruction& in, int lane, const std::string& deed) {
  const simt::source_place place = c.launch.kernel.source_line(c.call.site_of(in));
  throw simt::trap(
      place, fmt::format("{} {} at {}", c.launch.name_thread(c.own_block, c.own_warp, lane), deed,
                         place.text()));
}

void fail(const context& c, const instruction& in, simt::finding_kind kind,
          const std::string& deed) {
  const simt::source_place place = c.launch.kernel.source_line(c.call.site_of(in));
  throw simt::fault(
      kind, place,
      fmt::format("{}: {} at {} {}", to_string(kind),
                  c.launch.name_thread(c.own_block, c.own_warp, std::countr_zero(c.mask)),
                  place.text(), deed));
}

void refuse_at(const context& c, const instruction& in, const std::string& what) {
  throw simt::unsupported(fmt::format("the ptx backend does not support {}, at {}",
                                      base::printable(what),
                                      c.launch.kernel.source_line(c.call.site_of(in)).text()));
}

warp_access::warp_access(const context& c, const instruction& in, slot base, s64 offset)
    : warp_access(c, in) {
  if (in.narrow_address) {
    const u32* bases = c.words<u32>(base);
    for (int lane = 0; lane < warp_size; ++lane)
      addresses[lane] = static_cast<u32>(bases[lane] + offset);
  } else {
    const u64* bases = c.words<u64>(base);
    const u64 kept = space == state_space::shared ? UINT32_MAX : UINT64_MAX;
    for (int lane = 0; lane < warp_size; ++lane) addresses[lane] = (bases[lane] + offset) & kept;
  }
}

warp_access::home warp_access::find_shared(u64 address, u64 window) const {
  std::vector<block>& peers = c_.own_block.peers->blocks;
  block& holder = rank_of(address) < peers.size() ? peers[rank_of(address)] : c_.own_block;
  address -= u64{holder.rank} << rank_shift;
  window += u64{holder.rank} << rank_shift;
  const grid::shared_array* best = c_.launch.shared.data();
  for (const grid::shared_array& each : c_.launch.shared) {
    if (each.where.distance_to(address) < best->where.distance_to(address) ||
        (best == c_.launch.shared.data() && address >= best->where.size)) {
      best = &each;
    }
  }
  return {.near = &best->where,
          .first = window + best->where.address,
          .size = best->where.size,
          .bytes = holder.shared.data() + best->offset,
          .window = window,
          .holder = &holder};
}

warp_access::home warp_access::find_local(u64 address, u64 window) {
  const local_address place = local_address::of(address);
  frame* call = &c_.call;
  while (call != nullptr && call->depth != place.depth) call = call->caller;
  if (call == nullptr || place.object == 0 || place.object >= call->code().objects.size())
    return {};
  const local_span object = call->code().objects[place.object];
  local_.address = local_address{place.depth, place.object, object.offset}.bits();
  local_.size = object.size;
  return {.near = &local_,
          .first = window + local_.address,
          .size = object.size,
          .bytes = call->local.data() + object.offset,
          .lane_stride = call->code().local_bytes,
          .window = window};
}

warp_access::home warp_access::find_global(u64 address) const {
  allocation* owner = c_.launch.memory.find(address);
  if (owner == nullptr) owner = c_.launch.memory.near(address);
  if (owner == nullptr) return {};
  return {.near = &owner->where,
          .first = owner->where.address,
          .size = owner->where.size,
          .bytes = owner->bytes,
          .owner = owner};
}

warp_access::home warp_access::find(u64 address) {
  const bool generic = space == state_space::generic;
  return space == state_space::shared    ? find_shared(address, 0)
         : generic && is_shared(address) ? find_shared(address - shared_window, shared_window)
         : generic && is_local(address)  ? find_local(address - local_window, local_window)
         : space == state_space::local ||
                 (space == state_space::parameter && !c_.launch.memory.is_device_address(address))
             ? find_local(address, 0)
             : find_global(address);
}

std::int64_t warp_access::home_of(const home& found) const {
  return found.holder == nullptr || found.holder == &c_.own_block ? simt::this_block
                                                                  : found.holder->index;
}

void warp_access::reject(int lane, const home& found, std::size_t size, std::size_t alignment,
                         const char* remark) const {
  grid& launch = c_.launch;
  simt::lane_access access{c_.own_warp.index * warp_size + lane, c_.call.site_of(in_), form, size,
                           addresses[lane] - found.window};
  const auto illegal = [&](const char* why) {
    return simt::fault(
        simt::finding_kind::illegal_address, launch.kernel.source_line(access.site),
        fmt::format("illegal address: {} {}",
                    describe_access(launch.kernel, launch.shape, c_.own_block.index, access), why));
  };
  if (found.near == &local_ && form.atomic())
    throw illegal("goes to local memory, which has no atomics");
  if (found.near == nullptr && (is_shared(access.address) || is_local(access.address)))
    throw illegal(space == state_space::global
                      ? "is for global memory, but has the address of a shared or local variable"
                      : "goes to a local variable whose life is over");
  if (found.owner != nullptr && found.owner->is_constant && !form.reads_only())
    throw illegal("goes to constant memory");
  simt::region named = found.near != nullptr ? *found.near : simt::region{};
  if (found.near == &local_) named.name = "a local array";
  if (found.near != nullptr && access.address % alignment != 0) {
    access.size = alignment;
    throw misaligned_access(launch.kernel, launch.shape, c_.own_block.index, access, &named);
  }
  if (found.near == nullptr)
    throw stray_access(launch.kernel, launch.shape, c_.own_block.index, access, nullptr);
  if (launch.is_first_finding(access.site)) {
    simt::finding_log::instance().add(
        stray_access(launch.kernel, launch.shape, c_.own_block.index, access, &named, remark));
  }
}

// The checker hears only of the parts of a vector that the source reads.
void warp_access::tell(const simt::memory_instruction& whole) const {
  const launch_options& options = c_.launch.options;
  if (in_.dropped_targets == 0 || !options.checks) {
    options.watcher->access(whole);
    return;
  }
  const std::size_t unit = whole.size / in_.targets;
  for (unsigned used = ~in_.dropped_targets & ((1U << in_.targets) - 1); used != 0;) {
    const int first = std::countr_zero(used);
    const int count = std::countr_one(used >> first);
    used &= ~0U << (first + count);
    simt::lane_addresses starts = addresses;
    for (auto& each : starts) each += first * unit;
    options.watcher->access({.threads = whole.threads,
                             .site = whole.site,
                             .form = whole.form,
                             .size = count * unit,
                             .addresses = starts,
                             .where = whole.where,
                             .may_read_unwritten = whole.may_read_unwritten,
                             .home = whole.home});
  }
}

template <class Runs>
void warp_access::note_use(allocation& owner, const Runs& for_each_run) const {
  const launch_options& options = c_.launch.options;
  const bool reads_only = form.reads_only();
  if (options.undo != nullptr && !reads_only)
    for_each_run([&](u64 first, u64 count) { options.undo->save(owner.at(first), count); });
  if (options.touched != nullptr && !(reads_only && (owner.where.is_input || form.strong()))) {
    simt::byte_set& set = options.touched->bytes_of(owner, reads_only      ? footprint::reads
                                                           : form.strong() ? footprint::updates
                                                                           : footprint::writes);
    for_each_run([&](u64 first, u64 count) { set.insert(first - owner.where.address, count); });
    options.touched->signals_host |= form.strong() && owner.host_sees();
  }
}

void warp_access::report(unsigned these, const home& found, std::size_t size,
                         function_ref<bool(int)> stores_same) {
  const launch_options& options = c_.launch.options;
  const bool reads_only = form.reads_only();
  if (!reads_only && !form.strong()) ++c_.launch.changes;
  allocation* owner = found.owner;
  if (owner != nullptr && owner->is_constant) return;
  const auto for_each_run = [&](const auto& visit) {
    if (is_contiguous) {
      visit(addresses[0], size * warp_size);
      return;
    }
    u64 first = 0;
    u64 end = 0;
    for_each_lane(these, [&](int lane) {
      if (addresses[lane] < first || addresses[lane] > end) {
        if (end != first) visit(first, end - first);
        first = end = addresses[lane];
      }
      end = std::max(end, addresses[lane] + size);
    });
    visit(first, end - first);
  };
  form.space = owner != nullptr ? simt::memory_space::global : simt::memory_space::shared;
  if (options.watcher != nullptr) {
    // CUB moves whole tiles through shared memory, and drops the items that were never there. The
    // first shared array is the system's, in which cooperative groups work.
    const bool by_library =
        owner == nullptr && (in_.in_library || found.near == &c_.launch.shared.front().where);
    tell({{c_.own_warp.index, these},
          c_.call.site_of(in_),
          form,
          size,
          addresses,
          *found.near,
          stores_same,
          by_library || in_.may_be_speculated || is_mbarrier,
          is_contiguous,
          by_library,
          is_mbarrier,
          false,
          home_of(found)});
  }
  if (owner != nullptr) note_use(*owner, for_each_run);
}

void warp_access::locate(std::size_t size, std::size_t alignment,
                         function_ref<bool(int)> stores_same) {
  for (unsigned open = lanes; open != 0;) {
    const int first = std::countr_zero(open);
    const u64 address = addresses[first];
    const home found = find(address);
    const bool forbidden =
        found.near == &local_
            ? form.atomic()
            : found.owner != nullptr && found.owner->is_constant && !form.reads_only();
    // As signed numbers, which vector units compare. Any that fails leaves bits in `flaws`.
    const auto last = static_cast<s64>(found.size) - static_cast<s64>(size);
    const auto flaws_of = [this, last, alignment, start = found.first](int lane) {
      const u64 offset = addresses[lane] - start;
      return ((offset | (last - offset)) >> 63) | (addresses[lane] & (alignment - 1));
    };
    if (forbidden || found.near == nullptr || flaws_of(first) != 0) {
      reject(first, found, size, alignment);
      lanes &= ~(1U << first);
      open &= open - 1;
      continue;
    }
    unsigned these = open;
    u64 flaws = 0;
    if (open == all_lanes) {
      u64 gaps = 0;
      u64 expected = address;
      for (int lane = 0; lane < warp_size; ++lane, expected += size)
        gaps |= addresses[lane] ^ expected;
      is_contiguous = gaps == 0 && found.lane_stride == 0 && size % alignment == 0 &&
                      flaws_of(warp_size - 1) == 0;
      if (!is_contiguous) {
        for (int lane = 0; lane < warp_size; ++lane) flaws |= flaws_of(lane);
      }
    }
    if (open == all_lanes && flaws == 0) {
      u64 origin = address_of(found.bytes) - found.first;
      const u64 stride = found.lane_stride;
      const u64 window = found.window;
      for (int lane = 0; lane < warp_size; ++lane, origin += stride)
        bytes[lane] = pointer_to<std::byte>(origin + addresses[lane]);
      for (int lane = 0; window != 0 && lane < warp_size; ++lane) addresses[lane] -= window;
    } else {
      for_each_lane(open, [&](int lane) {
        if (flaws_of(lane) != 0) {
          these &= ~(1U << lane);
          return;
        }
        bytes[lane] = found.bytes + (addresses[lane] - found.first) + found.lane_stride * lane;
        addresses[lane] -= found.window;
      });
    }
    open &= ~these;
    where = found.near != &local_ ? found.near : nullptr;
    holder = found.holder;
    if (where != nullptr) report(these, found, size, stores_same);
    if (c_.launch.options.traces &&
        (where == nullptr || (found.owner && found.owner->is_constant))) {
      c_.launch.options.watcher->access_private(
          {these, c_.call.site_of(in_), form, size, addresses, where == nullptr});
    }
  }
}

std::byte* warp_access::locate_one(u64 address, std::size_t size, std::size_t alignment) {
  const int lane = std::countr_zero(c_.mask);
  lanes = 1U << lane;
  addresses[lane] = address;
  locate(size, alignment, [](int) { return false; });
  return lanes != 0 ? bytes[lane] : nullptr;
}

std::optional<u64> warp_access::locate_pieces(std::span<const simt::byte_range> pieces,
                                              std::size_t unit, const char* if_cut) {
  if (pieces.empty()) return std::nullopt;
  const int lane = std::countr_zero(c_.mask);
  const home found = find(pieces.front().first);
  allocation* owner = found.owner;
  const bool forbidden =
      found.near == nullptr || (owner != nullptr && owner->is_constant && !form.reads_only());
  const auto stray = std::ranges::find_if(pieces, [&](const simt::byte_range& each) {
    return forbidden || each.first - found.first >= found.size ||
           each.size > found.size - (each.first - found.first);
  });
  if (stray != pieces.end()) {
    const bool straddles = stray->first - found.first < found.size;
    addresses[lane] = straddles ? found.first + found.size : stray->first;
    reject(lane, found, unit, 1, straddles ? if_cut : "");
    return std::nullopt;
  }
  where = found.near;
  holder = found.holder;
  form.space = owner != nullptr ? simt::memory_space::global : simt::memory_space::shared;
  c_.launch.changes += form.reads_only() ? 0 : 1;
  if (simt::observer* watcher = c_.launch.options.watcher) {
    std::vector<simt::byte_range> within(pieces.begin(), pieces.end());
    for (simt::byte_range& each : within) each.first -= found.window;
    addresses[lane] = within.front().first;
    watcher->access({.threads = {c_.own_warp.index, 1U << lane},
                     .site = c_.call.site_of(in_),
                     .form = form,
                     .size = unit,
                     .addresses = addresses,
                     .where = *where,
                     .needs_no_fence = needs_no_fence,
                     .home = home_of(found),
                     .pieces = within});
  }
  if (owner != nullptr && !owner->is_constant) {
    note_use(*owner, [&](const auto& visit) {
      for (const simt::byte_range& each : pieces) visit(each.first, each.size);
    });
  }
  return address_of(found.bytes) - found.first;
}

void warp_access::note_poll(int lane) const {
  if (where != nullptr) c_.own_warp.polled = {c_.call.site_of(in_), where, addresses[lane]};
}

}  // namespace cuvette::detail::ptx
