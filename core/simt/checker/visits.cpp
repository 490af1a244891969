#include "simt/checker/visits.hpp"

#include <utility>

#include "base/text.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::simt {

std::string visit_checker::describe(const route& way, const visit& each, int lane) const {
  const int thread = way.warp * warp_size + lane;
  const std::string deed =
      each.is_arrival
          ? fmt::format("the signal to an mbarrier by {} at {}",
                        name_thread(shape_, way.from, thread), code_.source_line(way.site).text())
          : describe_access(code_, shape_, way.from, {thread, way.site, each.form, 0, 0});
  return fmt::format("{} uses shared {} of {}", deed, each.array, name_block(shape_, way.to));
}

void visit_checker::add(std::int64_t block, const memory_instruction& instruction) {
  const route way{block, instruction.home == this_block ? block : instruction.home,
                  instruction.threads.warp, instruction.site};
  auto known = visits_.find(way);
  if (known == visits_.end())
    known =
        visits_
            .emplace(way, visit{instruction.form, instruction.where.name, instruction.is_mbarrier})
            .first;
  visit& each = known->second;
  for_each_lane(instruction.threads.lanes, [&](int lane) {
    const bool is_first = std::exchange(each.times[lane], order_.now()) == 0;
    if (!is_first || way.to == block || order_.has_heard_of(way.to, way.warp * warp_size + lane) ||
        !reported_.insert(way.site).second) {
      return;
    }
    finding_log::instance().add(
        finding_kind::block_not_running, code_.source_line(way.site),
        fmt::format("block not running: {}, which may not have started, since no barrier of the "
                    "cluster comes before that",
                    describe(way, each, lane)));
  });
}

void visit_checker::exit(std::int64_t block, lane_group threads) {
  endings_[block].known.merge(order_.known_to(threads));
}

// PTX does not say whether a block's memory lasts until its own copies are over, so that is a
// doubt.
void visit_checker::report_late(const route& way, const visit& each, int lane) {
  const source_place exit = code_.source_line(endings_[way.to].site);
  const bool is_own = way.to == way.from;
  finding_log::instance().add(
      finding_kind::block_not_running, code_.source_line(way.site),
      fmt::format("block not running: {}, which may have exited at {}, with no {} between them",
                  describe(way, each, lane), exit.text(),
                  is_own ? "wait" : "barrier of the cluster, or wait of that block,"),
      is_own ? severity::warning : severity::fault);
}

void visit_checker::end_block(std::int64_t block) {
  auto at = visits_.lower_bound({block, 0, 0, 0});
  for (; at != visits_.end() && at->first.from == block; at = visits_.erase(at)) {
    const auto& [way, each] = *at;
    for (int lane = 0; lane < warp_size && !reported_.contains(way.site); ++lane) {
      const deed access{each.times[lane], way.warp * warp_size + lane,
                        each.form.reads_only() && !each.form.strong(), each.form.asynchronous(),
                        true};
      if (access.time == 0 || order_.is_known(access, endings_[way.to].known)) continue;
      reported_.insert(way.site);
      report_late(way, each, lane);
    }
  }
  if (visits_.empty()) endings_.clear();
}

}  // namespace cuvette::detail::simt
