#include "simt/tracer/tracer.hpp"

#include <cuvette/error.hpp>

#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace cuvette::detail::simt {
namespace {

constexpr std::int64_t most_blocks = 32;
constexpr std::int64_t enough_accesses = 100'000;
constexpr std::int64_t most_accesses = 40'000'000;  // in one block: about 400 MB of requests
}  // namespace

tracer::tracer(kernel& code, const geometry& shape, first_touch before_access)
    : code_(code),
      shape_(shape),
      before_access_(before_access),
      requests_(static_cast<int>(shape.block.count())),
      chains_(shape.block.count()) {}

std::optional<std::int64_t> tracer::next_block() const {
  const std::int64_t blocks = shape_.grid.count();
  if (sampled_ == std::min(blocks, most_blocks) || accesses_ > enough_accesses) return {};
  // At random, since any fixed step would fall in with some grid's rows.
  return blocks <= most_blocks ? sampled_
                               : static_cast<std::int64_t>(base::random_bits(1, sampled_) % blocks);
}

void tracer::begin_block(std::int64_t /*block*/) { sectors_in_l1_.clear(); }

void tracer::end_block() {
  end_phase();
  for (auto& [where, counters] : buffers_) {
    for (traffic_counter* each : {&counters.reads, &counters.writes, &counters.atomics}) {
      each->end_block();
    }
  }
  ++sampled_;
}

void tracer::access(const memory_instruction& instruction) {
  if (instruction.where.kind == region_kind::variable) return;
  if (!instruction.pieces.empty()) {
    if (instruction.where.shared()) return;  // these take no part in a warp's passes over the banks
    lane_access piece = instruction.of_lane(std::countr_zero(instruction.threads.lanes));
    for (const byte_range& each : instruction.pieces) {
      std::tie(piece.address, piece.size) = std::pair(each.first, each.size);
      follow(piece, &instruction.where);
    }
    return;
  }
  for_each_lane(instruction.threads.lanes,
                [&](int lane) { follow(instruction.of_lane(lane), &instruction.where); });
}

void tracer::follow(const lane_access& access, const region* where) {
  if (++accesses_ > most_accesses) throw error("one block does too much to be followed on the CPU");
  requests_.add(access, *where);
  load_chain& chain = chains_[access.thread];
  if (where->shared()) {
    if (access.form.atomic()) chain.wait();
    return;
  }

  const bool seen = !sectors_in_l1_.insert(access.address / results::sector_bytes).second;
  if (!seen || access.size > results::sector_bytes) before_access_(access.address, access.size);
  if (access.form.reads_only()) {
    chain.load(access, *where, seen || where->size <= results::stays_in_l1);
  } else {
    chain.wait();
  }
}

void tracer::warp_met(lane_group threads, warp_operation operation) {
  if (operation == warp_operation::sync || operation == warp_operation::active_mask) return;
  sums_.shared_passes += 1;
  sums_.least_shared_passes += 1;
  load_chain& chain = chains_[threads.warp * warp_size + std::countr_zero(threads.lanes)];
  chain.wait();
  ++chain.shuffles;
}

void tracer::release_barrier() {
  end_phase();
  sums_.barriers += 1;
}

void tracer::end_phase() {
  requests_.flush([&](const warp_request& request) { count(request); });
  for (load_chain& chain : chains_) chain.wait();
  const auto longest = [&](int load_chain::* member) {
    int most = 0;
    for (load_chain& chain : chains_) most = std::max(most, std::exchange(chain.*member, 0));
    return most;
  };
  const int memory_rounds = longest(&load_chain::memory_rounds);
  sums_.memory_rounds += memory_rounds;
  // The threads that run after the first find its sectors in L1, but on a GPU they wait with it.
  sums_.cached_rounds += std::max(longest(&load_chain::cached_rounds) - memory_rounds, 0);
  sums_.shuffles += longest(&load_chain::shuffles);
}

void tracer::count(const warp_request& request) {
  if (request.where->shared()) {
    const bank_passes passes = count_bank_passes(request);
    sums_.shared_passes += passes.taken;
    sums_.least_shared_passes += passes.least;
    return;
  }
  buffer_counters& counters = buffers_[request.where];
  if (!request.form.atomic()) {
    (request.form.reads_only() ? counters.reads : counters.writes).add(request);
    return;
  }
  counters.atomics.add(request);
  // A line takes a sector at a time, and the lanes that aim at one word in turn.
  std::map<std::uintptr_t, double> on_word;
  std::map<std::uintptr_t, double> on_sector;
  for (std::size_t lane = 0; lane < request.lanes; ++lane) {
    double& turns = on_sector[request.addresses[lane] / results::sector_bytes];
    turns = std::max(turns, ++on_word[request.addresses[lane]]);
  }
  for (const auto& [sector, turns] : on_sector) {
    const std::uintptr_t line = sector * results::sector_bytes / results::line_bytes;
    counters.atomics_in_line[line] += turns;
    counters.blocks_in_line[line].insert(sampled_);
  }
}

results::launch_trace tracer::result() const {
  results::launch_trace whole = sums_;
  const auto sampled = static_cast<double>(sampled_);
  whole.blocks = static_cast<double>(shape_.grid.count());
  whole.threads = static_cast<double>(shape_.block.count());
  whole.shared_bytes =
      static_cast<double>(shape_.shared_bytes + code_.resources().static_shared_bytes);
  for (double* each :
       {&whole.memory_rounds, &whole.cached_rounds, &whole.barriers, &whole.shuffles}) {
    *each /= sampled;
  }
  const double scale = whole.blocks / sampled;
  whole.shared_passes *= scale;
  whole.least_shared_passes *= scale;
  for (const auto& [where, counters] : buffers_) {
    results::buffer_trace buffer{.name = where->name,
                                 .size = static_cast<double>(where->size),
                                 .reads = counters.reads.scaled(scale),
                                 .writes = counters.writes.scaled(scale),
                                 .atomics = counters.atomics.scaled(scale)};
    for (const auto& [line, turns] : counters.atomics_in_line) {
      // Only a line that most sampled blocks use is used by the other blocks too.
      const bool common = 2 * std::ssize(counters.blocks_in_line.at(line)) > sampled_ &&
                          (sampled_ > 1 || where->size <= results::stays_in_l1);
      buffer.atomic_queue = std::max(buffer.atomic_queue, common ? turns * scale : turns);
    }
    whole.buffers.push_back(std::move(buffer));
  }
  return whole;
}

}  // namespace cuvette::detail::simt
