// What the counts of an mbarrier say when they do not add up.

#include "base/text.hpp"
#include "ptx/machine/grid.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::ptx {
namespace {

std::string describe_bytes(const simt::kernel& code, const mbarrier_history& barrier) {
  const auto at = [&](std::optional<simt::code_site> site) {
    return site ? " at " + code.source_line(*site).text() : "";
  };
  return fmt::format("is told to expect {}{}, and gets {}{}",
                     base::counted(barrier.announced, "byte"), at(barrier.announcement),
                     barrier.delivered,
                     barrier.copy ? " from copies, the latest" + at(barrier.copy) : "");
}

}  // namespace

std::string describe_phase(const simt::kernel& code, const mbarrier_history& barrier) {
  const s64 expected = barrier.state.expected;
  const s64 pending = barrier.state.pending;
  std::string text = fmt::format("phase {} ", barrier.phases);
  if (pending == 0) return text + describe_bytes(code, barrier);
  text += fmt::format("has {} of the {} that it is set up for at {}", expected - pending,
                      base::counted(expected, "arrival"), code.source_line(barrier.set_up).text());
  if (barrier.arrival) return text + ", the latest at " + code.source_line(*barrier.arrival).text();
  if (!barrier.was_seen)
    return text + " (no wait has passed the phase before it, so this one's parity may be wrong)";
  return barrier.phases == 0 ? text + " (only a wait for parity 1 passes a new barrier)" : text;
}

void report_stray_bytes(grid& launch, const block& ended) {
  for (const auto& [address, barrier] : ended.mbarriers) {
    if (!barrier.copy || barrier.delivered <= barrier.announced ||
        !launch.is_first_finding(barrier.set_up))
      continue;
    simt::finding_log::instance().add(
        simt::finding_kind::mbarrier_misuse, launch.kernel.source_line(*barrier.copy),
        fmt::format("mbarrier misuse: {} ends while phase {} of {}, which is set up at {}, {}; "
                    "expect_tx must name all bytes of a phase",
                    simt::name_block(launch.shape, ended.index), barrier.phases,
                    barrier.where->place(address, sizeof(mbarrier)),
                    launch.kernel.source_line(barrier.set_up).text(),
                    describe_bytes(launch.kernel, barrier)));
  }
}

}  // namespace cuvette::detail::ptx
