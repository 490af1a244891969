#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/remedies.hpp"

namespace cuvette::detail::model {
namespace {

using results::access_kind;
using results::access_space;
using results::access_trace;
using results::traffic;

std::string fraction(double share) {
  constexpr std::pair<double, const char*> named[] = {
      {2, "half"}, {3, "one third"}, {4, "one quarter"}, {8, "one eighth"}, {16, "one sixteenth"}};
  for (const auto& [parts, name] : named) {
    if (std::fabs(share * parts - 1) < 0.05) return name;
  }
  return base::format_percent(share, 0);
}

/// `is_shared_out` says that the block's other accesses use the rest of those sectors.
std::string describe_spread(const results::launch_trace& launch, const access_trace& access,
                            bool is_shared_out) {
  const traffic& total = access.total;
  const bool scattered = 2 * total.scattered_requests > total.requests;
  const bool in_pieces = !scattered && access.stride < 1.5;
  const char* remedy =
      scattered   ? "order the data or the work so that a warp's addresses lie together"
      : in_pieces ? "let a warp take whole, aligned sectors"
      : is_shared_out && access.stride <= 16
          ? "keep each member of a thread's struct in an array of its own, or move 16 bytes at once"
          : "give neighbouring lanes neighbouring addresses";
  return fmt::format("'{}' is {} {}: {} of each sector is used; {}",
                     launch.buffers[access.buffer].name,
                     access.kind == access_kind::read ? "read" : "written",
                     scattered   ? "at random"
                     : in_pieces ? "in short pieces"
                                 : fmt::format("with stride {:.0f}", access.stride),
                     fraction(total.ideal_sectors / total.request_sectors), remedy);
}

bool is_spread(const access_trace& access) {
  return access.space == access_space::global && access.kind != access_kind::atomic &&
         access.total.ideal_sectors < 0.6 * access.total.request_sectors;
}

void coalesce(const estimated_launch& launch, remedy_list& list) {
  remedy made = start_remedy("uncoalesced access", launch);
  const access_trace* worst = nullptr;
  const auto wasted = [](const access_trace& each) {
    return each.total.request_sectors - each.total.ideal_sectors;
  };
  std::vector<bool> is_affected(launch.trace.buffers.size());
  for (const access_trace& access : launch.trace.accesses) {
    if (!is_spread(access)) continue;
    made.blame[access.statement] += wasted(access);
    is_affected[access.buffer] = true;
    if (worst == nullptr || wasted(access) > wasted(*worst)) worst = &access;
  }
  if (worst == nullptr) return;
  double unused = 0;  // of the sectors that a block touches in the worst one's buffer
  for (access_trace& access : made.trace.accesses) {
    if (access.space != access_space::global || !is_affected[access.buffer]) continue;
    traffic& total = access.total;
    if (access.buffer == worst->buffer && access.kind == worst->kind)
      unused += total.sectors - 1.1 * total.bytes / results::sector_bytes;
    if (is_spread(access)) {
      total.fetching_requests = total.requests;
      total.request_sectors = total.ideal_sectors;
      total.request_lines = std::max(total.ideal_sectors / 4, total.requests);
      total.l1_cycles = total.ideal_wavefronts;
      total.scattered_requests = total.combined_requests = 0;
    }
    // The block still needs each byte that it used, whichever access came to its sector first.
    total.sectors = total.bytes / results::sector_bytes;
    total.bursts = total.sectors / 2;
    total.lines = total.sectors / 4;
    total.stretches = total.sectors / 8;
    const double repeats = std::max(std::reduce(total.repeats.begin(), total.repeats.end()), 1.0);
    for (double& each : total.repeats)
      each *= std::max(total.request_sectors - total.sectors, 0.0) / repeats;
  }
  made.text = describe_spread(launch.trace, *worst, unused <= 0);
  list.push_back(std::move(made));
}

void avoid_conflicts(const estimated_launch& launch, access_kind kind, remedy_list& list) {
  const bool atomics = kind == access_kind::atomic;
  remedy made = start_remedy(atomics ? "shared atomics" : "bank conflicts", launch);
  double taken = 0;
  double least = 0;
  for (access_trace& access : made.trace.accesses) {
    traffic& total = access.total;
    if (access.space != access_space::shared || (access.kind == access_kind::atomic) != atomics ||
        total.wavefronts <= 1.2 * total.ideal_wavefronts) {
      continue;
    }
    made.blame[access.statement] += total.wavefronts - total.ideal_wavefronts;
    taken += total.wavefronts;
    least += total.ideal_wavefronts;
    total.l1_cycles -= total.wavefronts - total.ideal_wavefronts;
  }
  if (taken == 0) return;
  made.text = fmt::format("{} make shared memory take {} times the passes it needs; {}",
                          atomics ? "lanes whose atomics collide" : "bank conflicts",
                          base::significant(taken / least, 2),
                          atomics ? "combine within the warp first, or keep several copies"
                                  : "pad the rows, or swizzle");
  list.push_back(std::move(made));
}

void combine_atomics(const estimated_launch& launch, remedy_list& list) {
  remedy made = start_remedy("global atomics", launch);
  made.blame = launch.costs.parts[limiter::atomics];
  if (made.blame.empty() || std::ranges::max(made.blame) == 0) return;
  const auto busiest =
      std::ranges::max_element(made.trace.buffers, {}, &results::buffer_trace::atomic_queue);
  const bool is_once_a_block = busiest->atomic_queue < 2 * launch.trace.blocks;
  made.text = fmt::format("atomics queue up on '{}'; {}", busiest->name,
                          is_once_a_block
                              ? "use fewer blocks, which each do more before their atomic"
                              : "combine within each block first, in shared memory or by shuffles");
  for (results::buffer_trace& buffer : made.trace.buffers) buffer.atomic_queue /= 32;
  for (access_trace& access : made.trace.accesses) {
    if (access.space != access_space::global || access.kind != access_kind::atomic) continue;
    const double passes = access.total.l1_cycles;
    access.total.scale(1.0 / 32);
    access.total.l1_cycles = passes;
  }
  list.push_back(std::move(made));
}

void keep_data(const estimated_launch& launch, remedy_list& list) {
  remedy made = start_remedy("data read again", launch);
  double most = 0;
  for (std::size_t i = 0; i < made.trace.accesses.size(); ++i) {
    access_trace& access = made.trace.accesses[i];
    const access_flow& flow = launch.costs.memory.accesses[i];
    if (flow.repeated_l2_bytes < 0.25 * flow.l2_bytes || flow.l2_bytes == 0) continue;
    access.total.repeats.clear();
    made.blame[access.statement] += flow.repeated_l2_bytes;
    if (flow.repeated_l2_bytes < most) continue;
    most = flow.repeated_l2_bytes;
    made.text = fmt::format(
        "a block reads '{}' again after {} has lost it; keep it in registers or shared memory, or "
        "merge the passes over it",
        launch.trace.buffers[access.buffer].name,
        2 * flow.repeated_dram_bytes > flow.repeated_l2_bytes ? "L2" : "L1");
  }
  if (most > 0) list.push_back(std::move(made));
}

/// With two outputs each way, a thread needs half the loads for each, and a block half the data.
void enlarge_tiles(const estimated_launch& launch, remedy_list& list) {
  remedy made = start_remedy("little reuse", launch);
  double distinct = 0;
  double loaded = 0;
  double stored = 0;
  for (const results::buffer_trace& buffer : launch.trace.buffers) distinct += buffer.size;
  for (access_trace& access : made.trace.accesses) {
    if (access.kind != access_kind::read) stored += access.total.request_bytes;
    if (access.kind != access_kind::read || access.space > access_space::shared) continue;
    loaded += access.total.request_bytes;
    made.blame[access.statement] += access.total.l1_cycles + 1;
    access.total.scale(0.5);
  }
  // Data that is changed as often as it is read cannot be kept for several outputs.
  if (loaded < 4 * std::max(distinct, stored) || distinct == 0) return;
  for (results::machine_instruction& in : made.trace.code) {
    if (in.operation == results::machine_operation::load) scale_runs(in, 0.5);
  }
  made.text = fmt::format(
      "it loads {} times the size of its data; give each thread several neighbouring outputs, so "
      "that one load serves them all from a register",
      base::significant(loaded / distinct, 2));
  list.push_back(std::move(made));
}

}  // namespace

void add_memory_remedies(const estimated_launch& launch, remedy_list& list) {
  coalesce(launch, list);
  avoid_conflicts(launch, access_kind::read, list);
  avoid_conflicts(launch, access_kind::atomic, list);
  combine_atomics(launch, list);
  keep_data(launch, list);
  enlarge_tiles(launch, list);
}

}  // namespace cuvette::detail::model
