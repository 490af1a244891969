#include "cpu/scheduler.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/text.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::cpu {

// Kernels know these as threadIdx, blockIdx, blockDim and gridDim.
// NOLINTBEGIN(misc-use-internal-linkage)
uint3 thread_index asm("cuvette_thread_index");
uint3 block_index asm("cuvette_block_index");
dim3 block_size asm("cuvette_block_size");
dim3 grid_size asm("cuvette_grid_size");
// NOLINTEND(misc-use-internal-linkage)

namespace {

uint3 unflatten(std::int64_t index, extent size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

fiber_pool& shared_pool(void (*body)()) {
  static fiber_pool pool(body);
  return pool;
}

/// Keeps one launch's memory for the next, which so allocates nothing.
std::pmr::memory_resource* reused_memory() {
  static std::pmr::unsynchronized_pool_resource memory(
      {.max_blocks_per_chunk = 0, .largest_required_pool_block = 32 * sizeof(simt::warp)});
  return &memory;
}

int take_first(std::pmr::deque<int>& queue) {
  const int first = queue.front();
  queue.pop_front();
  return first;
}

}  // namespace

scheduler::scheduler(const erased_kernel& kernel, const geometry& shape, void** arguments,
                     host_kernel* code, simt::observer* watcher)
    : kernel_(kernel),
      shape_(shape),
      arguments_(arguments),
      code_(code),
      observer_(watcher),
      program_(watcher != nullptr ? &layout() : nullptr),
      fibers_(shared_pool(run_threads)),
      threads_(static_cast<int>(shape.block.count())),
      indices_(threads_, reused_memory()),
      fiber_of_(threads_, reused_memory()),
      warps_(ceil_div(threads_, 32), reused_memory()),
      ready_(reused_memory()),
      yielded_(reused_memory()),
      at_barrier_(reused_memory()) {
  for (int i = 0; i < threads_; ++i) indices_[i] = unflatten(i, shape.block);
}

void scheduler::run(function_ref<std::optional<std::int64_t>()> next_block) {
  block_size = to_unsigned<dim3>(shape_.block);
  grid_size = to_unsigned<dim3>(shape_.grid);
  executing = this;
  try {
    while (const std::optional<std::int64_t> block = next_block()) {
      block_ = *block;
      run_block();
    }
  } catch (...) {
    executing = nullptr;
    fibers_.abandon();
    throw;
  }
  executing = nullptr;
}

inline void scheduler::select(int thread, uint3 index) {
  current_ = thread;
  thread_index = index;
  spins_ = 0;
}

void scheduler::run_block() {
  block_index = unflatten(block_, shape_.grid);
  started_ = finished_ = 0;
  for (int first = 0; first < threads_; first += 32) warps_[first / 32].reset(threads_ - first);
  if (observer_ != nullptr) observer_->begin_block(block_);

  while (finished_ < threads_) {
    if (!ready_.empty()) {
      const int thread = take_first(ready_);
      select(thread, indices_[thread]);
      fibers_.resume(fiber_of_[thread]);
    } else if (started_ < threads_) {
      fibers_.start();
    } else if (!unblock()) {
      const auto stuck = std::ranges::find_if(warps_, &simt::warp::waiting);
      const int lane = __builtin_ctz(stuck->waiting());
      const simt::warp::request& request = stuck->request_of(lane);
      const simt::source_place place = source_line(request.site);
      throw simt::fault(
          simt::finding_kind::divergent_warp, place,
          fmt::format("divergent warp: {} waits at {} for the lanes of mask 0x{:x}, but some of "
                      "them wait elsewhere",
                      describe_thread(static_cast<int>(stuck - warps_.begin()) * 32 + lane),
                      place.text(), request.mask));
    }
    if (failure_) std::rethrow_exception(failure_);
  }
  if (observer_ != nullptr) observer_->end_block();
}

void scheduler::run_threads() {
  scheduler& self = *executing;
  // This loop is most of a simple kernel's time, so it avoids the vectors' bounds checks.
  const uint3* const indices = self.indices_.data();
  simt::warp* const warps = self.warps_.data();
  try {
    while (self.started_ < self.threads_ && self.ready_.empty()) {
      const int thread = self.started_++;
      self.select(thread, indices[thread]);
      self.kernel_.call(self.kernel_.function, self.arguments_);
      warps[thread >> 5].exit(thread & 31);
      ++self.finished_;
      if (self.observer_ != nullptr) self.observer_->exit(simt::lane_group::of_thread(thread));
    }
  } catch (...) {
    self.failure_ = std::current_exception();
  }
}

/// With no thread left to run, lets those go that waited for lanes or threads that have exited.
bool scheduler::unblock() {
  bool freed = false;
  for (int index = 0; index < static_cast<int>(warps_.size()); ++index) {
    simt::for_each_lane(warps_[index].waiting(), [&](int lane) {
      if ((warps_[index].waiting() >> lane & 1) != 0) freed |= complete_warp(index, lane, true);
    });
  }
  if (static_cast<int>(at_barrier_.size()) == threads_ - finished_) {
    if (observer_ != nullptr) observer_->release_barrier();
    std::ranges::sort(at_barrier_);
    ready_.assign(at_barrier_.begin(), at_barrier_.end());
    at_barrier_.clear();
    last_votes_ = std::exchange(votes_, 0);
  }
  while (!yielded_.empty()) ready_.push_back(take_first(yielded_));
  return freed || !ready_.empty();
}

bool scheduler::complete_warp(int index, int lane, bool settled) {
  const unsigned lanes = warps_[index].complete(lane, settled);
  if (lanes == 0) return false;
  simt::for_each_lane(lanes, [&](int each) { ready_.push_back(index * 32 + each); });
  if (observer_ != nullptr) {
    observer_->warp_met({index, lanes}, warps_[index].request_of(lane).operation);
  }
  return true;
}

void scheduler::report(const void* address, std::size_t size, simt::access_form form,
                       simt::code_site site) {
  const auto where = reinterpret_cast<std::uintptr_t>(address);
  if (reporting_) return;
  if (fibers_.owns(where)) {
    if (!form.atomic()) return;
    const simt::source_place place = source_line(site);
    fail(std::make_exception_ptr(simt::fault(
        simt::finding_kind::illegal_address, place,
        fmt::format(
            "illegal address: the atomic by {} at {} goes to local memory, which has no atomics",
            describe_thread(current_), place.text()))));
  }
  notify([&](simt::observer& watcher) {
    form.space = space_of(*program_, where);
    const simt::lane_access access{current_, site, form, size, where};
    const simt::region* near = code_->region_near(form.space, where);
    if (form.atomic() && where % size != 0)
      throw misaligned_access(*code_, shape_, block_, access, near);
    if (near == nullptr || !near->holds(where, size))
      throw stray_access(*code_, shape_, block_, access, near);
    addresses_[current_ % simt::warp_size] = where;
    reporting_ = true;
    watcher.access({this_lane(), site, form, size, addresses_, *near});
    reporting_ = false;
  });
}

void scheduler::report_misaligned(std::uintptr_t address, std::size_t alignment,
                                  simt::code_site site) {
  if (address % alignment == 0) return;
  notify([&](simt::observer& /*watcher*/) {
    const simt::memory_space space = space_of(*program_, address);
    throw misaligned_access(*code_, shape_, block_,
                            {current_, site, {.space = space}, alignment, address},
                            code_->region_near(space, address));
  });
}

void scheduler::wait() {
  fiber_of_[current_] = fibers_.current();
  fibers_.suspend();
}

int scheduler::barrier(bool vote, simt::code_site site) {
  notify([&](simt::observer& watcher) {
    watcher.reach_barrier(this_lane(), simt::barrier_place{site});
  });
  at_barrier_.push_back(current_);
  votes_ += vote ? 1 : 0;
  wait();
  return last_votes_;
}

std::uint64_t scheduler::warp_collective(const simt::warp::request& request) {
  const int index = current_ / 32;
  const int lane = current_ % 32;
  if ((request.mask >> lane & 1) == 0) {
    const simt::source_place place = source_line(request.site);
    fail(std::make_exception_ptr(simt::fault(
        simt::finding_kind::wrong_warp_mask, place,
        fmt::format("wrong warp mask: {} is lane {}, which mask 0x{:x} at {} leaves out",
                    describe_thread(current_), lane, request.mask, place.text()))));
  }
  warps_[index].arrive(lane, request);
  complete_warp(index, lane, false);
  wait();
  if (observer_ != nullptr && request.operation == simt::warp_operation::shuffle)
    warn_of_absent_source(request);
  return warps_[index].result_of(lane);
}

// Whether the value is used cannot be seen here. A mask that names the lane suggests that it is.
void scheduler::warn_of_absent_source(const simt::warp::request& request) {
  const int source = request.source % simt::warp_size;
  if (warps_[current_ / simt::warp_size].met_with(current_ % simt::warp_size, source) ||
      (request.mask >> source & 1) == 0 || std::ranges::count(warned_, request.site) > 0) {
    return;
  }
  warned_.push_back(request.site);
  const simt::source_place place = source_line(request.site);
  simt::finding_log::instance().add(
      simt::finding_kind::absent_lane, place,
      fmt::format("shuffle from an absent lane: {} at {} reads lane {}, which takes no part, so "
                  "the value is undefined",
                  describe_thread(current_), place.text(), source),
      simt::severity::warning);
}

void scheduler::yield() {
  yielded_.push_back(current_);
  wait();
}

void scheduler::maybe_spinning() {
  constexpr int patience = 64;
  if (++spins_ > patience) yield();
}

void scheduler::fail(std::exception_ptr failure) {
  failure_ = std::move(failure);
  stop();
}

void scheduler::stop() {
  fibers_.suspend();
  std::abort();  // a fiber that failed is never resumed
}

std::string scheduler::describe_thread(int thread) const {
  return simt::name_thread(shape_, block_, thread);
}

}  // namespace cuvette::detail::cpu
