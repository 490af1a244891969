#include <algorithm>

#include "base/text.hpp"
#include "ptx/machine/grid.hpp"

namespace cuvette::detail::ptx {
namespace {

/// The threads that wait in one way at one place, with the first of them.
struct waiters {
  simt::code_site site;
  const block* in;
  const warp* of;
  const group* first;
  std::size_t count = 0;

  int lane() const { return std::countr_zero(first->lanes); }
  bool spins() const { return first->state <= group_state::yielded; }

  const mbarrier_history* mbarrier() const {
    if (!spins() || !of->spinning_on || of->spinning_on->awaited != nullptr) return nullptr;
    const auto found = in->mbarriers.find(of->spinning_on->address);
    return found != in->mbarriers.end() && of->spinning_on->where->shared() ? &found->second
                                                                            : nullptr;
  }

  /// The lower, the likelier that they are the cause and not its victims.
  int innocence() const {
    const mbarrier_history* barrier = mbarrier();
    if (barrier != nullptr && barrier->state.bytes != 0 && barrier->state.pending == 0) return 0;
    if (barrier != nullptr && barrier->arrival) return 1;
    return !spins() ? 4 : barrier != nullptr ? 3 : 2;
  }
};

std::vector<waiters> gather_waiters(const std::vector<const block*>& stuck) {
  std::vector<waiters> all;
  for (const block* in : stuck) {
    for (const warp& of : in->warps) {
      for (const group& lanes : of.groups) {
        const bool polls = lanes.state <= group_state::yielded && of.spinning_on;
        const simt::code_site site = polls ? of.spinning_on->site : lanes.site();
        auto known = std::ranges::find(all, site, &waiters::site);
        if (known == all.end()) known = all.insert(all.end(), {site, in, &of, &lanes});
        known->count += std::popcount(lanes.lanes);
      }
    }
  }
  std::ranges::stable_sort(all, {}, &waiters::innocence);
  return all;
}

/// A live thread that a barrier misses, since it is somewhere else.
std::string missed_at_barrier(const grid& launch, const waiters& each) {
  for (const warp& other : each.in->warps) {
    for (const group& lanes : other.groups) {
      if (lanes.state < group_state::arriving || lanes.barrier != each.first->barrier)
        return launch.name_thread(*each.in, other, std::countr_zero(lanes.lanes));
    }
  }
  return fmt::format("{} threads, more than can come",
                     each.in->barriers[each.first->barrier].expected * warp_size);
}

std::string what_for(const grid& launch, const waiters& each) {
  if (each.first->state == group_state::meeting)
    return fmt::format("for the lanes of mask 0x{:x}", each.of->members[each.lane()]);
  if (!each.spins())
    return fmt::format("at barrier {}, for {}", each.first->barrier,
                       missed_at_barrier(launch, each));
  if (!each.of->spinning_on)
    return "in a loop that changes nothing and reads no volatile or atomic";
  const auto& [site, where, address, awaited] = *each.of->spinning_on;
  if (awaited != nullptr) return fmt::format("for {}", awaited);
  if (const mbarrier_history* barrier = each.mbarrier()) {
    return fmt::format("for the mbarrier {}, whose {}", where->place(address, sizeof(mbarrier)),
                       describe_phase(launch.kernel, *barrier));
  }
  return fmt::format("for a change of {}", where->place(address, 0));
}

}  // namespace

void grid::report_deadlock(const std::vector<const block*>& stuck, bool more_to_start) const {
  const std::vector<waiters> all = gather_waiters(stuck);
  const auto line_of = [&](const waiters& each) { return kernel.source_line(each.site); };
  const auto name_of = [&](const waiters& each) {
    return name_thread(*each.in, *each.of, each.lane());
  };

  const auto meeting =
      std::ranges::find(all, group_state::meeting, [](auto& each) { return each.first->state; });
  if (meeting != all.end() && !all.front().spins()) {
    throw simt::fault(
        simt::finding_kind::divergent_warp, line_of(*meeting),
        fmt::format("divergent warp: {} waits at {} {}, but some of them wait elsewhere",
                    name_of(*meeting), line_of(*meeting).text(), what_for(*this, *meeting)));
  }
  std::vector<std::string> parts;
  for (const waiters& each : all) {
    const allocation* polled =
        each.spins() && each.of->spinning_on ? memory.find(each.of->spinning_on->address) : nullptr;
    if (polled != nullptr && polled->host_sees() && polled->kind != memory_kind::managed) {
      throw simt::unsupported(fmt::format(
          "the kernel waits at {} for the host, which the ptx backend runs only between launches",
          line_of(each).text()));
    }
    if (parts.size() == 4) break;
    parts.push_back(
        fmt::format("{}{} waits at {} {}", name_of(each),
                    each.count > 1 ? fmt::format(", like {} more,", each.count - 1) : "",
                    line_of(each).text(), what_for(*this, each)));
  }
  if (more_to_start) {
    parts.push_back(
        fmt::format("only {} of the {} blocks can be resident at once, so the rest never start",
                    stuck.size(), shape.grid.count()));
  }
  throw simt::fault(simt::finding_kind::deadlock, line_of(all.front()),
                    "deadlock: " + base::join(parts, "; "));
}

}  // namespace cuvette::detail::ptx
