#include "simt/tracer/accounts.hpp"

#include <algorithm>
#include <utility>

namespace cuvette::detail::simt {
namespace {

using results::access_kind;
using results::access_space;

constexpr int tags_in_a_cycle = 4;

void add_passes(results::traffic& total, bank_passes passes) {
  total.wavefronts += passes.taken;
  total.ideal_wavefronts += passes.least;
  total.l1_cycles += passes.cycles;
}

/// Returns their sectors.
std::size_t add_sectors(results::traffic& total, std::span<const line_touch> lines) {
  std::size_t sectors = 0;
  std::size_t bytes = 0;
  for (const line_touch& each : lines) {
    sectors += std::popcount(each.sectors);
    bytes += each.bytes;
  }
  total.request_lines += static_cast<double>(lines.size());
  total.request_sectors += static_cast<double>(sectors);
  total.ideal_sectors += static_cast<double>(ceil_div(bytes, results::sector_bytes));
  return sectors;
}

}  // namespace

void access_accounts::prepare(const memory_instruction& instruction) {
  if (instruction.where.kind != region_kind::buffer) return;
  for (const byte_range& each : instruction.pieces) before_access_(each.first, each.size);
  if (!instruction.pieces.empty()) return;
  if (instruction.is_contiguous) {
    before_access_(instruction.addresses[0], instruction.size * warp_size);
    return;
  }
  std::uintptr_t ready = 0;  // a line
  for_each_lane(instruction.threads.lanes, [&](int lane) {
    const std::uintptr_t address = instruction.addresses[lane];
    if ((address + instruction.size - 1) / results::line_bytes == ready &&
        address / results::line_bytes == ready) {
      return;
    }
    ready = address / results::line_bytes;
    const std::uintptr_t first = std::max(ready * results::line_bytes, instruction.where.address);
    before_access_(first,
                   std::max((ready + 1) * results::line_bytes, address + instruction.size) - first);
  });
}

std::size_t access_accounts::account(int statement, access_space space, access_form form,
                                     const region* where) {
  const bool updates = !form.reads_only() && form.operation != memory_operation::store;
  const access_kind kind = updates             ? access_kind::atomic
                           : form.reads_only() ? access_kind::read
                                               : access_kind::write;
  int buffer = 0;
  if (space == access_space::global) {
    while (buffer < std::ssize(buffers_) && buffers_[buffer].first != where) ++buffer;
    if (buffer == std::ssize(buffers_))
      buffers_.push_back({where, {.name = where->name, .size = static_cast<double>(where->size)}});
  }
  if (statement >= std::ssize(of_statement_)) of_statement_.resize(statement + 1);
  for (const std::size_t index : of_statement_[statement]) {
    const results::access_trace& known = accesses_[index];
    if (known.space == space && known.kind == kind && known.buffer == buffer) return index;
  }
  accesses_.push_back({statement, space, kind, buffer, form.strong()});
  most_sectors_.push_back(0);
  return of_statement_[statement].emplace_back(accesses_.size() - 1);
}

void access_accounts::add_shared(warp_request& request, const site_facts& facts) {
  results::access_trace& access =
      accesses_[account(facts.statement, access_space::shared, request.form, nullptr)];
  access.total.requests += 1;
  access.total.request_bytes += static_cast<double>(std::popcount(request.lanes) * request.size);
  add_passes(access.total,
             count_bank_passes(request, access.kind == access_kind::atomic && !facts.counts_lanes));
}

std::size_t access_accounts::add(warp_request& request, const site_facts& facts,
                                 line_history& history, int block) {
  if (facts.is_merged) return 0;
  // An asynchronous copy fills shared memory as a miss fills L1, past the warps' wavefronts.
  if (request.form.asynchronous() && !request.form.reads_only()) {
    destinations_ = request.addresses;
    return 0;
  }
  if (facts.loads_matrix && request.size == 2) {
    // The halves have the even rows and the odd ones. A GPU loads all eight, and then turns them.
    is_first_half_ = !is_first_half_;
    if (!is_first_half_) return 0;
    const std::uintptr_t first = request.addresses[0];
    const std::uintptr_t pitch = (request.addresses[1] - first) / 2;
    request.size = 4;
    for (int lane = 0; lane < warp_size; ++lane)
      request.addresses[lane] = first + lane / 4 * pitch + request.size * (lane % 4);
  }
  if (facts.is_gathered) {
    request.regions.resize(1);
    request.lanes = request.regions[0].second &= -request.regions[0].second;
  }
  if (facts.issued_size > request.size) {
    request.size = facts.issued_size;
    for (std::uintptr_t& address : request.addresses) address &= -request.size;
  }
  const std::size_t size = request.size;
  if (request.form.space == memory_space::shared) {
    add_shared(request, facts);
    return 0;
  }
  std::size_t added = 0;
  const bank_passes passes = count_bank_passes(request, false);
  for (const auto& [where, lanes] : request.regions) {
    const std::size_t index = account(facts.statement, access_space::global, request.form, where);
    results::access_trace& access = accesses_[index];
    results::traffic& total = access.total;
    access.bypasses_l1 |= facts.bypasses_l1;
    request.form.asynchronous() && facts.bypasses_l1 ? find_copied_lines(request, lanes)
                                                     : find_lines(request, lanes, lines_);
    const std::size_t sectors = add_sectors(total, lines_);
    total.request_bytes += static_cast<double>(std::popcount(lanes) * size);
    if (added == 0) {  // lanes in several buffers still make one request
      total.requests += 1;
      total.scattered_requests += lines_.size() > 4 && is_scattered(request) ? 1 : 0;
      add_passes(total, passes);
      // A store passes its address first, and each of its lines takes two cycles to leave.
      const auto count = static_cast<int>(lines_.size());
      const bool is_combined = combines(request);
      total.combined_requests += is_combined ? 1 : 0;
      const int cycles = request.form.reads_only()
                             ? std::max<int>(ceil_div(count, tags_in_a_cycle), passes.cycles)
                             : std::max(is_combined ? 0 : 2 * count, passes.cycles + 1);
      total.l1_cycles += cycles - passes.cycles;
    }
    if (std::popcount(lanes) > 1 && sectors > most_sectors_[index]) {
      most_sectors_[index] = sectors;
      const auto [low, high] =
          std::minmax(request.addresses[std::countr_zero(lanes)],
                      request.addresses[std::countr_zero(lanes & (lanes - 1))]);
      access.stride = static_cast<double>(high - low) / static_cast<double>(size);
    }
    if (access.kind == access_kind::atomic) {
      // A sector is sent again for each turn.
      total.request_sectors +=
          queue_atomics(request, lanes, access.buffer, block, facts.is_on_integers) -
          static_cast<double>(sectors);
    }
    history.add(request.warp, index, lines_);
    added += lines_.size();
  }
  return added;
}

// A copy past L1 asks for a line anew for each row of shared memory that it goes to.
void access_accounts::find_copied_lines(const warp_request& request, unsigned lanes) {
  std::vector<line_touch> all;
  while (lanes != 0) {
    const std::uintptr_t row = destinations_[std::countr_zero(lanes)] / results::line_bytes;
    unsigned these = 0;
    for_each_lane(lanes, [&](int lane) {
      these |= destinations_[lane] / results::line_bytes == row ? 1U << lane : 0;
    });
    find_lines(request, these, lines_);
    all.insert(all.end(), lines_.begin(), lines_.end());
    lanes &= ~these;
  }
  lines_ = std::move(all);
}

// L1 gathers a warp's stores to the same few lines, such as those of a struct's members.
bool access_accounts::combines(const warp_request& request) {
  constexpr std::size_t most_lines = 8;
  const auto before = std::exchange(latest_store_, std::nullopt);
  if (!request.form.is_plain_store() || lines_.size() > most_lines) return false;
  latest_store_ = {request.warp, lines_.front().line, lines_.back().line};
  return latest_store_ == before;
}

// A line takes a sector at a time, and the lanes that aim at one word in turn.
double access_accounts::queue_atomics(const warp_request& request, unsigned lanes, int buffer,
                                      int block, bool on_integers) {
  std::map<std::uintptr_t, double> on_word;
  std::map<std::uintptr_t, double> on_sector;
  for_each_lane(lanes, [&](int lane) {
    double& turns = on_sector[request.addresses[lane] / results::sector_bytes];
    turns = std::max(turns, ++on_word[request.addresses[lane]]);
  });
  double all = 0;
  for (const auto& [sector, turns] : on_sector) {
    all += turns;
    atomics_in_line& line =
        atomics_[{buffer, sector * results::sector_bytes / results::line_bytes}];
    line.turns += turns;
    line.quick_turns += on_integers && std::has_single_bit(lanes) ? 1 : 0;
    line.blocks.insert(block);
  }
  return all;
}

std::size_t access_accounts::add_bulk(const memory_instruction& copy, int statement,
                                      line_history& history) {
  const bool is_shared = copy.where.shared();
  const std::size_t index = account(
      statement, is_shared ? access_space::shared : access_space::global, copy.form, &copy.where);
  results::access_trace& access = accesses_[index];
  access.is_bulk = access.bypasses_l1 = true;
  double bytes = 0;
  for (const byte_range& each : copy.pieces) bytes += static_cast<double>(each.size);
  access.total.requests += 1;
  access.total.request_bytes += bytes;
  if (is_shared) {
    // A warp has 512 bytes of the first factor to itself, and shares the second with three others.
    const bool by_group = copy.form.order == memory_order::tensor_core && bytes != 512;
    access.total.l1_cycles += bytes / results::line_bytes / (by_group ? 4 : 1);
    return 0;
  }
  lines_.clear();
  for (const byte_range& each : copy.pieces) add_lines(each, lines_);
  add_sectors(access.total, lines_);
  history.add(copy.threads.warp, index, lines_);
  return lines_.size();
}

// A line of local memory holds one word of each lane. Constant memory gives one address at a time.
void access_accounts::add_private(access_space space, const private_access& access, int statement) {
  std::vector<std::uintptr_t> places;
  for_each_lane(access.lanes, [&](int lane) { places.push_back(access.addresses[lane]); });
  std::ranges::sort(places);
  const auto distinct = static_cast<int>(std::ranges::unique(places).begin() - places.begin());
  const int words = static_cast<int>(ceil_div(access.size, 4));
  results::traffic& total = accesses_[account(statement, space, access.form, nullptr)].total;
  total.requests += 1;
  total.request_bytes += static_cast<double>(places.size() * access.size);
  total.request_lines += space == access_space::local ? distinct * words : distinct;
  total.request_sectors += std::min(4 * distinct, static_cast<int>(places.size())) * words;
  if (space == access_space::local) total.l1_cycles += words * ceil_div(distinct, tags_in_a_cycle);
}

void access_accounts::fill(results::launch_trace& launch) const {
  const double scale = launch.blocks / launch.sampled_blocks;
  launch.accesses = accesses_;
  for (results::access_trace& each : launch.accesses) each.total.scale(scale);
  for (const auto& [where, buffer] : buffers_) launch.buffers.push_back(buffer);
  for (const auto& [place, line] : atomics_) {
    results::buffer_trace& buffer = launch.buffers[place.first];
    // Only a line that most sampled blocks use is used by the other blocks too.
    const bool common = 2 * static_cast<double>(line.blocks.size()) > launch.sampled_blocks &&
                        (launch.sampled_blocks > 1 || buffer.size <= results::stays_in_l1);
    const double queue = common ? line.turns * scale : line.turns;
    if (queue <= buffer.atomic_queue) continue;
    buffer.atomic_queue = queue;
    buffer.quick_atomics = line.quick_turns / line.turns;
  }
}

}  // namespace cuvette::detail::simt
