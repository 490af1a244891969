#include "engine/tracing.hpp"

namespace cuvette::detail {
namespace {

void trace_case(const problem& live, lazy_data& data, case_list& cases, std::size_t index) {
  const case_request& request = cases.request(index);
  void* args = data.device_args();
  const std::optional<geometry> shape = live.plan(request, args);
  if (!shape) {
    cases.close(index, status::skipped, infeasible_message);
    return;
  }
  case_record& record = cases.record(index);
  record.state = status::unchecked;
  record.bytes = live.bytes_moved(args).value_or(data.least_bytes_moved());
  record.flops = live.flops(args);

  simt::trace_session& session = *simt::trace_session::current();
  const auto touch = [&](std::uintptr_t address, std::size_t size) { data.touch(address, size); };
  if (const auto prepare = live.variant(request.variant).prepare) {
    session.record(touch, [&] { prepare(live.self(), args); });
  }
  record.trace = session.record(touch, [&] { live.launch(request, *shape, args, {}); });
  for (launch_trace& launch : record.trace) {
    for (buffer_trace& buffer : launch.buffers)
      buffer.holds_doubles = data.holds_doubles(buffer.name);
  }
}

}  // namespace

void trace_cases(const problem& live, lazy_data& data, case_list& cases) {
  for (const std::size_t index : cases.open()) {
    cases.begin({index}, "a launch");
    try {
      trace_case(live, data, cases, index);
    } catch (...) {
      const auto [state, message] = current_failure();
      cases.close(index, state, message);
    }
  }
}

}  // namespace cuvette::detail
