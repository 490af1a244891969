// The results of a `wgmma` are there once its group has been waited for. nvcc moves them from one
// register to another before that, and ptxas takes those moves out again. So they are followed
// through moves, and any other use is a finding.

#include "base/text.hpp"
#include "ptx/code/addresses.hpp"
#include "ptx/machine/grid.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {
namespace {

void report(const context& c, const instruction& in, const frame::product& product,
            const char* use) {
  const simt::code_site site = c.call.site_of(in);
  if (!c.launch.is_first_finding(site)) return;
  const auto line = [&](simt::code_site which) { return c.launch.kernel.source_line(which); };
  const product_queue& queue = c.own_warp.products;
  std::string lack = "wgmma.wait_group";
  if (product.group > queue.committed) {
    lack = "wgmma.commit_group, and then a wait,";
  } else if (queue.wait && queue.wait->committed >= product.group) {
    lack = fmt::format("wait for its group, which the one at {} leaves pending,",
                       line(queue.wait->site).text());
  }
  simt::finding_log::instance().add(
      simt::finding_kind::accumulator_in_flight, line(site),
      fmt::format("accumulator in flight: {} at {} {} the results of the wgmma at {}, with no {} "
                  "between them",
                  c.launch.name_thread(c.own_block, c.own_warp, std::countr_zero(c.mask)),
                  line(site).text(), use, line(product.site).text(), lack),
      simt::severity::fault, line(product.site));
}

/// Arrays and arguments in local memory are the compiler's way to move a value.
bool only_spills(const context& c, const instruction& in) {
  if (in.space == state_space::local || in.space == state_space::parameter) return true;
  return in.role == value_role::stores && in.space == state_space::generic && !in.narrow_address &&
         is_local(c.get<u64>(in.source(0), std::countr_zero(c.mask)) + in.offset);
}

}  // namespace

void follow_products(const context& c, const instruction& in) {
  if (!c.launch.options.checks || c.launch.kernel.code.is_unoptimized()) return;
  const product_queue& queue = c.own_warp.products;
  std::vector<frame::product>& all = c.call.products;
  all.resize(c.call.code().rows);
  const auto product_in = [&](slot which) {
    return which >= 0 && all[which / sizeof(row)].group > queue.finished ? all[which / sizeof(row)]
                                                                         : frame::product{};
  };
  frame::product result;
  if (in.role == value_role::accumulates) {
    // Its sources begin with its accumulators, and its last operand says whether it adds to them.
    const std::span sources(in.more->sources);
    const std::size_t count = in.more->targets.size();
    std::size_t busy = 0;
    for (const slot each : sources.first(count)) {
      if (product_in(each).group != 0) ++busy, result = product_in(each);
    }
    if (busy != 0 && busy != count && c.lanes_with(in.operands[in.count - 1]) != 0)
      report(c, in, result, "has had other values put among");
    for (const slot each : sources.subspan(count)) {
      if (product_in(each).group != 0) report(c, in, product_in(each), "multiplies");
    }
    result = {queue.committed + 1, c.call.site_of(in)};
  } else {
    in.for_each_source([&](slot each) {
      if (product_in(each).group != 0) result = product_in(each);
    });
    if (result.group != 0 && in.role != value_role::moves && in.role != value_role::selects) {
      if (!only_spills(c, in)) report(c, in, result, "uses");
      result = {};
    }
  }
  in.for_each_target([&](slot each) { all[each / sizeof(row)] = result; });
}

}  // namespace cuvette::detail::ptx
