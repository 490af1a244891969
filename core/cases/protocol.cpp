#include "cases/protocol.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "results/record_json.hpp"

namespace cuvette::detail {
namespace {

/// Both ends come from one build, so a field needs no name, only a place.
template <class Fields, class... Members>
void in_order(Fields& f, Members&... members) {
  int place = 0;
  (f(std::to_string(place++).c_str(), members), ...);
}

}  // namespace

}  // namespace cuvette::detail

namespace cuvette::detail::results {

template <class Fields>
void fields(Fields& f, case_id& v) {
  in_order(f, v.experiment, v.variant, v.params);
}

template <class Fields>
void fields(Fields& f, traffic& v) {
  in_order(f, v.requests, v.scattered_requests, v.fetching_requests, v.combined_requests,
           v.request_bytes, v.request_sectors, v.request_lines, v.ideal_sectors, v.wavefronts,
           v.ideal_wavefronts, v.l1_cycles, v.bytes, v.sectors, v.bursts, v.lines, v.stretches,
           v.repeats);
}

template <class Fields>
void fields(Fields& f, access_trace& v) {
  in_order(f, v.statement, v.space, v.kind, v.buffer, v.bypasses_l1, v.is_bulk, v.stride, v.total);
}

template <class Fields>
void fields(Fields& f, buffer_trace& v) {
  in_order(f, v.name, v.size, v.holds_doubles, v.atomic_queue, v.quick_atomics);
}

template <class Fields>
void fields(Fields& f, statement_trace& v) {
  in_order(f, v.file, v.line, v.ptx_line, v.opcode, v.text, v.runs);
}

template <class Fields>
void fields(Fields& f, machine_instruction& v) {
  in_order(f, v.offset, v.mnemonic, v.operation, v.statement, v.bytes, v.stall, v.operand_cycles,
           v.result_board, v.source_board, v.waits_for, v.awaited, v.pending, v.loop_start, v.runs,
           v.lanes, v.longest_runs, v.multiply_adds);
}

template <class Fields>
void fields(Fields& f, launch_trace& v) {
  in_order(f, v.kernel, v.symbol, v.blocks, v.threads, v.shared_bytes, v.registers, v.local_bytes,
           v.sampled_blocks, v.longest_block, v.work_spread, v.memory_rounds, v.cached_rounds,
           v.barriers, v.shuffle_rounds, v.shuffles, v.bulk_stages, v.bulk_rounds, v.buffers,
           v.statements, v.accesses, v.code, v.cubin);
}

}  // namespace cuvette::detail::results

namespace cuvette::detail::cases {

template <class Fields>
void fields(Fields& f, axis_info& v) {
  in_order(f, v.name, v.kind, v.initial, v.least, v.most, v.choices, v.small, v.multiple_of);
}

template <class Fields>
void fields(Fields& f, variant_info& v) {
  in_order(f, v.name, v.constants, v.gpu_only, v.takes_blocksize, v.timing_only);
}

template <class Fields>
void fields(Fields& f, experiment_info& v) {
  in_order(f, v.name, v.description, v.stem, v.file, v.check_sizes, v.has_args, v.axes, v.variants);
}

template <class Fields>
void fields(Fields& f, job_options& v) {
  in_order(f, v.mode, v.seed, v.cold_cache, v.sustained, v.precision, v.budget_seconds, v.baseline,
           v.dump_folder, v.checks_full_shape, v.counted_metrics, v.counts_one_kernel,
           v.multiprocessors, v.at_full_size, v.names_lines, v.lists_code);
}

template <class Fields>
void fields(Fields& f, job_request& v) {
  in_order(f, v.work, v.options);
}

template <class Fields>
void fields(Fields& f, counters_request& v) {
  in_order(f, v.metrics);
}

template <class Fields>
void fields(Fields& f, counter_support& v) {
  in_order(f, v.flaws, v.obstacle);
}

template <class Fields>
void fields(Fields& f, catalog_reply& v) {
  in_order(f, v.experiments);
}

template <class Fields>
void fields(Fields& f, context_reply& v) {
  in_order(f, v.context);
}

template <class Fields>
void fields(Fields& f, step_begun& v) {
  in_order(f, v.step, v.suspects);
}

template <class Fields>
void fields(Fields& f, worker_failed& v) {
  in_order(f, v.state, v.cause, v.found.kind, v.found.file, v.found.line, v.has_no_device,
           v.is_usage_error);
}

template <class Fields>
void fields(Fields& f, case_finished& v) {
  // A record has more than a file keeps of it.
  in_order(f, v.index, v.record, v.record.trace);
  for (results::warning& each : v.record.warnings) f(("kind of " + each.text).c_str(), each.kind);
}

template <class Fields, class Empty>
  requires std::is_empty_v<Empty>
void fields(Fields& /*f*/, Empty& /*v*/) {}

namespace {

base::json to_wire(const message& what) {
  return base::json::array(
      {what.index(), std::visit([](const auto& body) { return base::encode(body); }, what)});
}

template <std::size_t Kind = 0>
message from_wire(const base::json& pair) {
  if constexpr (Kind == std::variant_size_v<message>) {
    base::wrong_type(pair, "a message");
  } else {
    if (!pair.is_array() || pair.size() != 2 || pair[0] != Kind) return from_wire<Kind + 1>(pair);
    return base::decoded<std::variant_alternative_t<Kind, message>>(pair[1]);
  }
}

}  // namespace

void channel::send(const message& what) const {
  const std::string line = base::dump(to_wire(what)) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t count = ::send(get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest.remove_prefix(count);
  }
}

bool channel::receive() {
  char chunk[1 << 14];
  const ssize_t count = recv(get(), chunk, sizeof chunk, 0);
  if (count > 0) pending_.append(chunk, count);
  return count > 0 || (count < 0 && errno == EINTR);
}

std::optional<message> channel::next() {
  const std::size_t end = pending_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  const std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  try {
    return from_wire(base::parse_json(line, "a message"));
  } catch (const usage_error&) {
    // A kernel on the CPU can overwrite anything in its worker.
    return worker_failed{.cause = "the worker's memory was corrupted"};
  }
}

}  // namespace cuvette::detail::cases
