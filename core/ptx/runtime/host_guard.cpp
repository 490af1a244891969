// The host is kept off device memory, and off the pages of pinned and managed memory that pending
// work has touched. A fault there is reported, and then let through.

#include <cuvette/geometry.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "base/text.hpp"
#include "ptx/runtime/timeline.hpp"

namespace cuvette::detail::ptx {
namespace {

u64 page_size() { return static_cast<u64>(sysconf(_SC_PAGESIZE)); }

void protect(u64 first, std::size_t size, int rights) { mprotect(pointer_to(first), size, rights); }

constinit struct sigaction earlier_action{};

void on_fault(int /*signal*/, siginfo_t* about, void* /*state*/) {
  const std::scoped_lock locked(runtime_lock());
  // Behind the handler's own return stands the access itself, and no return address.
  host_trace trace = host_trace::here();
  const auto handler = std::ranges::find(trace.returns, __builtin_return_address(0));
  if (handler + 1 < trace.returns.end()) handler[1] = static_cast<char*>(handler[1]) + 1;
  // The access is tried again, and then faults for good.
  if (!timeline::instance().handle_fault(address_of(about->si_addr), trace)) {
    // That handler may hand it back to this one, which must then be the last.
    const struct sigaction next = std::exchange(earlier_action, {});
    sigaction(SIGSEGV, &next, nullptr);
  }
  if (about->si_code <= 0)
    static_cast<void>(std::raise(SIGSEGV));  // it was sent, and nothing faults
}

}  // namespace

void watch_host() {
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  // Test frameworks put their own handler in for each test.
  if (current.sa_sigaction == on_fault) return;
  struct sigaction ours{};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO;
  sigaction(SIGSEGV, &ours, &earlier_action);
}

std::vector<timeline::page_run> timeline::pages_of(const footprint& touched) {
  std::vector<page_run> runs;
  const u64 page = page_size();
  for (const auto& [serial, part] : touched.parts) {
    const allocation* owner = device_memory::instance().find(part.address);
    if (touched.signals_host || owner == nullptr || !owner->host_sees()) continue;
    // Registered memory may share its first and last page with anything.
    const u64 end =
        part.address + owner->where.size + (owner->kind == memory_kind::registered ? 0 : page - 1);
    for (u64 at = ceil_div(part.address, page) * page; at + page <= end; at += page) {
      const auto has = [&](footprint::use how) {
        return part.bytes[how].meets(at - part.address, page);
      };
      const bool is_written = has(footprint::writes) || has(footprint::updates);
      if (!is_written && !has(footprint::reads)) continue;
      if (runs.empty() || runs.back().first + runs.back().size != at ||
          runs.back().is_written != is_written)
        runs.push_back({at, 0, is_written});
      runs.back().size += page;
    }
  }
  return runs;
}

void timeline::open_pages() {
  for (const record& each : pending_) {
    for (const page_run& run : each.pages) protect(run.first, run.size, PROT_READ | PROT_WRITE);
  }
}

void timeline::close_pages() {
  for (const u64 page : std::exchange(opened_device_pages_, {}))
    protect(page, page_size(), PROT_NONE);
  faults_.clear();
  writes_.clear();
  for (const bool written : {false, true}) {
    for (const record& each : pending_) {
      for (const page_run& run : each.pages) {
        if (run.is_written == written)
          protect(run.first, run.size, written ? PROT_NONE : PROT_READ);
      }
    }
  }
}

bool timeline::handle_fault(u64 address, const host_trace& trace) {
  device_memory& memory = device_memory::instance();
  const u64 page = address / page_size() * page_size();
  const allocation* owner = memory.near(address);
  const auto report = [&](simt::finding_kind kind, const auto& words) {
    if (!is_new(trace)) return;
    const simt::source_place place = trace.line();
    simt::finding_log::instance().add(
        kind, place,
        words(owner != nullptr ? owner->where.place(address, 0) : "memory that was freed",
              at_line(place)));
  };
  if (memory.is_device_address(address)) {
    report(simt::finding_kind::host_access, [](const std::string& element, const std::string& at) {
      return fmt::format(
          "host access to device memory: the host uses {}{}, which only kernels and copies can "
          "reach",
          element, at);
    });
    opened_device_pages_.push_back(page);
    return mprotect(pointer_to(page), page_size(), PROT_READ | PROT_WRITE) == 0;
  }
  if (owner == nullptr || !owner->host_sees() || page + page_size() <= owner->where.address ||
      page >= owner->where.address + owner->where.size) {
    return false;
  }
  // The fault does not say whether it was a write. If a thread has it again on a readable page, it
  // was.
  const bool writes = !faults_.emplace(page, std::this_thread::get_id()).second;
  if (writes && ++writes_[page] > 1000) return false;  // so it is no fault of ours
  for (const record& each : pending_) {
    const auto part = each.touched.parts.find(owner->serial);
    if (part == each.touched.parts.end() || each.touched.signals_host) continue;
    const auto has = [&](footprint::use how) {
      return part->second.bytes[how].contains(address - owner->where.address);
    };
    const bool is_written = has(footprint::writes) || has(footprint::updates);
    if (!is_written && !(writes && has(footprint::reads))) continue;
    report(simt::finding_kind::host_race, [&](const std::string& element, const std::string& at) {
      return fmt::format(
          "race with the host on {}: {}{} {} it, and the host uses it{} without having waited",
          element, each.label, at_line(each.trace.line()), is_written ? "writes" : "reads", at);
    });
    break;
  }
  protect(page, page_size(), writes_.contains(page) ? PROT_READ | PROT_WRITE : PROT_READ);
  return true;
}

}  // namespace cuvette::detail::ptx
