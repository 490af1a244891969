#include "simt/tracer/tracer.hpp"

#include <cuvette/error.hpp>

#include "base/hash.hpp"
#include "cpu/symbols.hpp"

namespace cuvette::detail::cpu {
namespace {

constexpr std::int64_t most_blocks = 32;
constexpr std::int64_t enough_accesses = 100'000;
constexpr std::int64_t most_accesses = 40'000'000;  // in one block: about 400 MB of requests
}  // namespace

tracer::tracer(const geometry& shape, const backend::trace_options& options, launch_trace& result)
    : shape_(shape),
      options_(options),
      result_(result),
      addresses_(shape),
      requests_(static_cast<int>(shape.block.count())),
      chains_(shape.block.count()) {}

std::int64_t tracer::next_block(std::int64_t /*last*/) {
  const std::int64_t blocks = shape_.grid.count();
  if (sampled_ == std::min(blocks, most_blocks) || accesses_ > enough_accesses) {
    finish();
    return blocks;
  }
  // At random, since any fixed step would fall in with some grid's rows.
  return blocks <= most_blocks ? sampled_
                               : static_cast<std::int64_t>(random_bits(1, sampled_) % blocks);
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

void tracer::access(const memory_access& access) {
  if (in_callback_ || layout().image.contains(access.address)) return;
  const region* where = addresses_.nearest(access.address);
  if (where == nullptr || !where->holds(access.address, access.size)) {
    throw kernel_fault("an access is out of bounds; 'cuvette check' tells where");
  }
  if (++accesses_ > most_accesses) throw error("one block does too much to be followed on the CPU");
  requests_.add(access, *where);
  load_chain& chain = chains_[access.thread];
  if (where->space == memory_space::shared) {
    if (access.atomic()) chain.wait();
    return;
  }

  const bool seen = !sectors_in_l1_.insert(access.address / sector_bytes).second;
  if (!seen || access.size > sector_bytes) {
    in_callback_ = true;  // it may run the experiment's own, instrumented, functions
    options_.before_access(access.address, access.size);
    in_callback_ = false;
  }
  if (access.reads_only()) {
    chain.load(access, *where, seen || where->size <= stays_in_l1);
  } else {
    chain.wait();
  }
}

void tracer::warp_met(int warp, unsigned lanes, warp_operation operation) {
  if (operation == warp_operation::sync || operation == warp_operation::active_mask) return;
  result_.shared_passes += 1;
  result_.least_shared_passes += 1;
  load_chain& chain = chains_[warp * 32 + __builtin_ctz(lanes)];
  chain.wait();
  ++chain.shuffles;
}

void tracer::release_barrier() {
  end_phase();
  result_.barriers += 1;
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
  result_.memory_rounds += memory_rounds;
  // The threads that run after the first find its sectors in L1, but on a GPU they wait with it.
  result_.cached_rounds += std::max(longest(&load_chain::cached_rounds) - memory_rounds, 0);
  result_.shuffles += longest(&load_chain::shuffles);
}

void tracer::count(const warp_request& request) {
  if (request.where->space == memory_space::shared) {
    if (!request.where->dynamic) shared_arrays_.insert(request.where);
    const bank_passes passes = count_bank_passes(request);
    result_.shared_passes += passes.taken;
    result_.least_shared_passes += passes.least;
    return;
  }
  buffer_counters& counters = buffers_[request.where];
  if (request.kind < access_kind::atomic_update) {
    const bool reads =
        request.kind == access_kind::read || request.kind == access_kind::volatile_read;
    (reads ? counters.reads : counters.writes).add(request);
    return;
  }
  counters.atomics.add(request);
  // A line takes a sector at a time, and the lanes that aim at one word in turn.
  std::map<std::uintptr_t, double> on_word;
  std::map<std::uintptr_t, double> on_sector;
  for (std::size_t lane = 0; lane < request.lanes; ++lane) {
    double& turns = on_sector[request.addresses[lane] / sector_bytes];
    turns = std::max(turns, ++on_word[request.addresses[lane]]);
  }
  for (const auto& [sector, turns] : on_sector) {
    const std::uintptr_t line = sector * sector_bytes / line_bytes;
    counters.atomics_in_line[line] += turns;
    counters.blocks_in_line[line].insert(sampled_);
  }
}

void tracer::finish() {
  const auto sampled = static_cast<double>(sampled_);
  result_.blocks = static_cast<double>(shape_.grid.count());
  result_.threads = static_cast<double>(shape_.block.count());
  result_.shared_bytes = static_cast<double>(shape_.shared_bytes);
  for (const region* array : shared_arrays_)
    result_.shared_bytes += static_cast<double>(array->size);
  for (double* each :
       {&result_.memory_rounds, &result_.cached_rounds, &result_.barriers, &result_.shuffles}) {
    *each /= sampled;
  }
  const double scale = result_.blocks / sampled;
  result_.shared_passes *= scale;
  result_.least_shared_passes *= scale;
  for (const auto& [where, counters] : buffers_) {
    buffer_trace buffer{.name = where->name,
                        .size = static_cast<double>(where->size),
                        .reads = counters.reads.scaled(scale),
                        .writes = counters.writes.scaled(scale),
                        .atomics = counters.atomics.scaled(scale)};
    for (const auto& [line, turns] : counters.atomics_in_line) {
      // Only a line that most sampled blocks use is used by the other blocks too.
      const bool common = 2 * std::ssize(counters.blocks_in_line.at(line)) > sampled_ &&
                          (sampled_ > 1 || where->size <= stays_in_l1);
      buffer.atomic_queue = std::max(buffer.atomic_queue, common ? turns * scale : turns);
    }
    result_.buffers.push_back(std::move(buffer));
  }
}

}  // namespace cuvette::detail::cpu
