#include "simt/tracer/tracer.hpp"

#include <numeric>
#include <utility>

namespace cuvette::detail::simt {
namespace {

// Effort is counted in the time that emulating a plain warp instruction takes.
constexpr double effort_of_request = 8;
constexpr double effort_of_line = 4;
constexpr double most_effort = 2e8;  // some seconds, and up to 800 MB of history

}  // namespace

tracer::tracer(kernel& code, const geometry& shape, const trace_session& session)
    : tracer(code, shape, session, {}, {}) {
  chains_.resize(shape.block.count());
}

tracer::tracer(kernel& code, const geometry& shape, const trace_session& session, extent cluster,
               function_ref<site_facts(code_site)> facts_of)
    : code_(code),
      shape_(shape),
      session_(session),
      find_facts_(facts_of),
      sample_({shape.grid.x / cluster.x, shape.grid.y / cluster.y, shape.grid.z / cluster.z}),
      accounts_(session.before_access()) {}

// A case of many launches gets fewer blocks of each.
std::optional<std::int64_t> tracer::next_block() {
  if (session_.runs_one_block && begun_ > 0) return std::nullopt;
  const std::size_t thrift = 1 + session_.launches() / 2;
  return sample_.next(effort_ * static_cast<double>(thrift));
}

const site_facts& tracer::facts_of(code_site site) {
  const auto [entry, is_new] = facts_.try_emplace(site);
  if (is_new) {
    entry->second = find_facts_ ? find_facts_(site)
                                : site_facts{.statement = static_cast<int>(facts_.size() - 1)};
  }
  return entry->second;
}

void tracer::spend(double effort) {
  current_->work += effort;
  effort_ += effort;
  if (effort_ > most_effort) throw unsupported("one block does too much to be followed on the CPU");
}

void tracer::begin_block(std::int64_t block) {
  resume_block(block);
  current_->number = begun_++;
  sectors_in_l1_.clear();
}

void tracer::resume_block(std::int64_t block) {
  count_latest();
  current_ = &blocks_[current_index_ = block];
}

void tracer::end_block() {
  end_phase();
  accounts_.end_block(current_->history);
  count_runs(*current_);
  sample_.add_work(current_->work);
  int rounds = 0;
  for (const auto& [barrier, fills] : current_->fills) rounds = std::max(rounds, fills);
  sums_.bulk_rounds += rounds;
  sums_.bulk_stages += static_cast<double>(current_->fills.size());
  blocks_.erase(current_index_);
}

void tracer::ran(lane_group threads, code_site first, std::uint32_t count) {
  count_latest();
  const auto mark = [&](auto& changes, int amount) {
    if (changes.size() <= first + count) changes.resize(first + count + 1);
    changes[first] += amount;
    changes[first + count] -= amount;
  };
  mark(current_->run_changes[threads.warp], 1);
  mark(current_->lane_changes, std::popcount(threads.lanes));
  spend(count);
}

void tracer::count_runs(const running_block& ended) {
  runs_.resize(std::max(runs_.size(), ended.lane_changes.size()));
  const auto add = [&](const auto& changes, double site_runs::* member) {
    std::int64_t now = 0;
    std::int64_t sum = 0;
    for (std::size_t site = 0; site < changes.size(); ++site) {
      sum += now += changes[site];
      runs_[site].*member += static_cast<double>(now);
    }
    return sum;
  };
  add(ended.lane_changes, &site_runs::lanes);
  std::array<std::int64_t, 32> lengths{};
  for (std::size_t warp = 0; warp < lengths.size(); ++warp)
    lengths[warp] = add(ended.run_changes[warp], &site_runs::all);
  add(ended.run_changes[std::ranges::max_element(lengths) - lengths.begin()], &site_runs::longest);
}

void tracer::access(const memory_instruction& instruction) {
  if (instruction.is_mbarrier) return;
  // g++ cannot tell constants from other variables, and most are.
  if (!find_facts_ && instruction.where.kind == region_kind::variable) return;
  accounts_.prepare(instruction);
  if (!instruction.pieces.empty()) {
    const std::size_t lines =
        accounts_.add_bulk(instruction, facts_of(instruction.site).statement, current_->history);
    const std::size_t moved = instruction.pieces.size() / 8;  // most have 16 bytes
    spend(effort_of_line * static_cast<double>(lines + moved));
    return;
  }
  if (!find_facts_ && std::has_single_bit(instruction.threads.lanes)) {
    follow_lane(instruction);
    return;
  }
  if (latest_.site != instruction.site || latest_.warp != instruction.threads.warp ||
      latest_.form != instruction.form || (latest_.lanes & instruction.threads.lanes) != 0) {
    count_latest();
  }
  latest_.site = instruction.site;
  latest_.warp = instruction.threads.warp;
  latest_.size = instruction.size;
  latest_.form = instruction.form;
  latest_.join(instruction.threads.lanes, instruction.addresses, &instruction.where);
}

void tracer::follow_lane(const memory_instruction& instruction) {
  spend(4);
  requests_.add(instruction);
  const lane_access access = instruction.of_lane(std::countr_zero(instruction.threads.lanes));
  const region& where = instruction.where;
  load_chain& chain = chains_[access.thread];
  if (where.shared()) {
    if (access.form.atomic()) chain.wait();
    return;
  }
  const bool seen = !sectors_in_l1_.insert(access.address / results::sector_bytes).second;
  if (access.form.reads_only()) {
    chain.load(access, where, seen || where.size <= results::stays_in_l1);
  } else {
    chain.wait();
  }
}

void tracer::count(warp_request& request) {
  const std::size_t lines =
      accounts_.add(request, facts_of(request.site), current_->history, current_->number);
  spend(effort_of_request + effort_of_line * static_cast<double>(lines));
}

void tracer::count_latest() {
  if (latest_.lanes == 0) return;
  count(latest_);
  latest_.lanes = 0;
  latest_.regions.clear();
}

void tracer::access_private(const private_access& access) {
  if (access.is_local && facts_of(access.site).is_merged) return;
  accounts_.add_private(
      access.is_local ? results::access_space::local : results::access_space::constant, access,
      facts_of(access.site).statement);
  spend(effort_of_request);
}

void tracer::signal(barrier_key barrier) {
  if (barrier.home == this_block) current_->fills.try_emplace(barrier.id);
}

void tracer::complete(barrier_key barrier) {
  const auto home = blocks_.find(barrier.home == this_block ? current_index_ : barrier.home);
  if (home != blocks_.end() && home->second.fills.contains(barrier.id))
    ++home->second.fills[barrier.id];
}

void tracer::warp_met(lane_group threads, warp_operation operation) {
  if (find_facts_ || operation == warp_operation::sync || operation == warp_operation::active_mask)
    return;
  sums_.shuffles += 1;
  load_chain& chain = chains_[threads.first_thread()];
  chain.wait();
  ++chain.shuffles;
}

void tracer::release_barrier() {
  end_phase();
  sums_.barriers += 1;
}

void tracer::end_phase() {
  count_latest();
  requests_.flush([&](warp_request& request) { count(request); });
  current_->history.bring_in_step();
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
  sums_.shuffle_rounds += longest(&load_chain::shuffles);
}

results::launch_trace tracer::result() const {
  results::launch_trace whole = sums_;
  const backend::kernel_resources needs = code_.resources();
  whole.blocks = static_cast<double>(shape_.grid.count());
  whole.threads = static_cast<double>(shape_.block.count());
  whole.shared_bytes = static_cast<double>(shape_.shared_bytes + needs.static_shared_bytes);
  whole.registers = needs.registers;
  whole.local_bytes = static_cast<double>(needs.local_bytes);
  whole.sampled_blocks = sample_.blocks();
  whole.longest_block = sample_.most_work();
  whole.work_spread = sample_.deviation();
  for (double* each : {&whole.memory_rounds, &whole.cached_rounds, &whole.barriers,
                       &whole.shuffle_rounds, &whole.bulk_stages, &whole.bulk_rounds}) {
    *each /= whole.sampled_blocks;
  }
  whole.shuffles *= whole.blocks / whole.sampled_blocks;
  accounts_.fill(whole);
  if (find_facts_) return whole;
  whole.statements.resize(facts_.size());
  if (!session_.names_lines) return whole;  // each line takes a run of addr2line
  for (const auto& [site, facts] : facts_) {
    const source_place place = code_.source_line(site);
    if (place.line > 0) whole.statements[facts.statement] = {place.file, place.line};
  }
  return whole;
}

}  // namespace cuvette::detail::simt
