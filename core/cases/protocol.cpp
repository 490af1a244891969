#include "cases/protocol.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "results/json.hpp"

namespace cuvette::detail {

template <class Fields>
void fields(Fields& f, axis_info& value) {
  f("name", value.name);
  f("kind", value.kind);
  f("initial", value.initial);
  f("least", value.least);
  f("most", value.most);
  f("choices", value.choices);
}

template <class Fields>
void fields(Fields& f, variant_info& value) {
  f("name", value.name);
  f("constants", value.constants);
  f("gpu_only", value.gpu_only);
  f("takes_blocksize", value.takes_blocksize);
}

template <class Fields>
void fields(Fields& f, experiment_info& value) {
  f("name", value.name);
  f("description", value.description);
  f("stem", value.stem);
  f("cpu_size", value.cpu_size);
  f("has_args", value.has_args);
  f("axes", value.axes);
  f("variants", value.variants);
}

template <class Fields>
void fields(Fields& f, case_request& value) {
  f("variant", value.variant);
  f("blocksize", value.blocksize);
}

template <class Fields>
void fields(Fields& f, job& value) {
  f("experiment", value.experiment);
  f("params", value.params);
  f("cases", value.cases);
}

template <class Fields>
void fields(Fields& f, job_options& value) {
  f("mode", value.mode);
  f("seed", value.seed);
  f("cold_cache", value.cold_cache);
  f("precision", value.precision);
  f("budget_seconds", value.budget_seconds);
  f("multiprocessors", value.multiprocessors);
}

template <class Fields>
void fields(Fields& f, traffic& value) {
  f("requests", value.requests);
  f("scattered_requests", value.scattered_requests);
  f("request_bytes", value.request_bytes);
  f("request_sectors", value.request_sectors);
  f("request_lines", value.request_lines);
  f("bytes", value.bytes);
  f("sectors", value.sectors);
  f("bursts", value.bursts);
  f("lines", value.lines);
  f("stretches", value.stretches);
  f("stride", value.stride);
}

template <class Fields>
void fields(Fields& f, buffer_trace& value) {
  f("name", value.name);
  f("size", value.size);
  f("holds_doubles", value.holds_doubles);
  f("reads", value.reads);
  f("writes", value.writes);
  f("atomics", value.atomics);
  f("atomic_queue", value.atomic_queue);
}

template <class Fields>
void fields(Fields& f, launch_trace& value) {
  f("blocks", value.blocks);
  f("threads", value.threads);
  f("shared_bytes", value.shared_bytes);
  f("memory_rounds", value.memory_rounds);
  f("cached_rounds", value.cached_rounds);
  f("barriers", value.barriers);
  f("shuffles", value.shuffles);
  f("shared_passes", value.shared_passes);
  f("least_shared_passes", value.least_shared_passes);
  f("buffers", value.buffers);
}

template <class Fields>
void fields(Fields& f, message& value) {
  f("kind", value.kind);
  f("text", value.text);
  f("state", value.state);
  f("cases", value.cases);
  f("catalog", value.catalog);
  f("context", value.context);
  f("work", value.work);
  f("options", value.options);
  f("record", value.record);
  if (value.record) f("trace", value.record->trace);
}

void channel::send(const message& what) const {
  const std::string line = dump(encode(what)) + '\n';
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
    return decoded<message>(parse_json(line, "a message"));
  } catch (const usage_error&) {
    // A kernel on the CPU can overwrite anything in its worker.
    return message{.kind = message_kind::failure,
                   .text = "the worker's memory was corrupted",
                   .state = status::crashed};
  }
}

}  // namespace cuvette::detail
