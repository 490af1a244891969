#include "simt/tracer/session.hpp"

#include <utility>

namespace cuvette::detail::simt {
namespace {

constinit trace_session* only_session = nullptr;

}  // namespace

trace_session::trace_session(int multiprocessors) : multiprocessors_(multiprocessors) {
  only_session = this;
}

trace_session::~trace_session() { only_session = nullptr; }

trace_session* trace_session::current() { return only_session; }

trace_session* trace_session::recording() {
  return only_session != nullptr && only_session->before_access_ ? only_session : nullptr;
}

std::vector<results::launch_trace> trace_session::record(first_touch before_access,
                                                         function_ref<void()> work) {
  launches_.clear();
  before_access_ = before_access;
  try {
    work();
  } catch (...) {
    before_access_ = {};
    throw;
  }
  before_access_ = {};
  return std::exchange(launches_, {});
}

bool trace_session::add_transfer(std::uintptr_t from, std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  const results::traffic all{.bytes = size,
                             .sectors = size / results::sector_bytes,
                             .bursts = size / results::burst_bytes,
                             .lines = size / results::line_bytes,
                             .stretches = size / results::stretch_bytes};
  results::launch_trace& transfer = launches_.emplace_back();
  transfer.statements.emplace_back();
  transfer.buffers.push_back({"destination", size});
  transfer.accesses.push_back({.kind = results::access_kind::write, .is_bulk = true, .total = all});
  if (from != 0) {
    transfer.buffers.push_back({"source", size});
    transfer.accesses.push_back({.buffer = 1, .is_bulk = true, .total = all});
  }

  constexpr std::size_t largest = std::size_t{16} << 20;
  if (bytes > largest) return false;
  before_access_(from, bytes);
  return true;
}

}  // namespace cuvette::detail::simt
