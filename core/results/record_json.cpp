#include "results/record_json.hpp"

#include <limits>

namespace cuvette::detail::backend {

template <class Fields>
void fields(Fields& f, device_record& value) {
  f("name", value.name);
  f("uuid", value.uuid);
  f("compute_capability", value.compute_capability);
  f("multiprocessors", value.multiprocessors);
  f("memory_bytes", value.memory_bytes);
  f("l2_bytes", value.l2_bytes);
  f("clock_ghz", value.clock_ghz);
  f("peak_gb_per_s", value.peak_bandwidth);
  f("threads_per_multiprocessor", value.resident_threads);
  f("blocks_per_multiprocessor", value.resident_blocks);
  f("shared_bytes_per_multiprocessor", value.resident_shared_bytes);
}

}  // namespace cuvette::detail::backend

namespace cuvette::detail::results {

template <class Fields>
void fields(Fields& f, interval& value) {
  f.required("median", value.median);
  f.required("low", value.low);
  f.required("high", value.high);
}

template <class Fields>
void fields(Fields& f, speedup& value) {
  fields(f, value.ratio);
  f("verdict", value.outcome);
}

template <class Fields>
void fields(Fields& f, measurement& value) {
  f("timer", value.timer);
  f("floor_ns", value.floor_ns);
  f("samples", value.samples);
  f("stopped_by", value.stopped_by);
  f("seconds", value.seconds);
  f("below_floor", value.below_floor);
  f("host_ns", value.host_ns);
  f("clock_ghz", value.clock_ghz);
  f("joules", value.joules);
}

template <class Fields>
void fields(Fields& f, error_record& value) {
  f("max_absolute", value.max_absolute);
  f("max_relative", value.max_relative);
}

template <class Fields>
void fields(Fields& f, launch_record& value) {
  f("grid", value.grid);
  f("block", value.block);
  f("dynamic_shared_bytes", value.dynamic_shared_bytes);
  f("static_shared_bytes", value.static_shared_bytes);
  f("registers", value.registers);
  f("local_bytes", value.local_bytes);
  f("occupancy", value.occupancy);
}

template <class Fields>
void fields(Fields& f, prediction_record& value) {
  f("machine", value.machine);
  f("params", value.params);
  f("time_ns", value.time_ns);
  f("roofline_ns", value.roofline_ns);
  f("limiter", value.limiter);
  f("advice", value.advice);
  f("busiest", value.busiest);
  f("low_ns", value.low_ns);
  f("high_ns", value.high_ns);
  f("doubts", value.doubts);
  f("counters", value.counters);
}

template <class Fields>
void fields(Fields& f, emulated_counters_record& value) {
  f("machine", value.machine);
  f("params", value.params);
  f("values", value.values);
}

template <class Fields>
void fields(Fields& f, finding& value) {
  f.required("kind", value.kind);
  f("file", value.file);
  f("line", value.line);
  f("message", value.message);
  f("accepted", value.accepted);
}

template <class Fields>
void fields(Fields& f, case_record& value) {
  f.required("experiment", value.id.experiment);
  f.required("variant", value.id.variant);
  f("params", value.id.params);
  f.required("status", value.state);
  f("message", value.message);
  f("skipped_because", value.skipped_because);
  f("timing_only", value.timing_only);
  f("error", value.error);
  f("time_ns", value.time_ns);
  f("bytes", value.bytes);
  f("flops", value.flops);
  f("speedup", value.over_baseline);
  f("measurement", value.measured);
  f("launch", value.launch);
  f("prediction", value.predicted);
  f("counters", value.counters);
  f("emulated_counters", value.emulated_counters);
  f("warnings", value.warnings);
  f("findings", value.findings);
  f("device_uuid", value.device_uuid);
  f("place", value.place);
}

template <class Fields>
void fields(Fields& f, shard_record& value) {
  f.required("index", value.index);
  f.required("count", value.count);
  f("sweep", value.sweep);
}

template <class Fields>
void fields(Fields& f, experiment_record& value) {
  f.required("name", value.name);
  f("file", value.file);
  f("axes", value.axes);
  f("sizes", value.sizes);
  f("baseline", value.baseline);
}

template <class Fields>
void fields(Fields& f, run_context& value) {
  f.required("backend", value.where);
  f("device", value.device);
  f("command", value.command);
  f("cache", value.cache);
  f("timing", value.timing);
  f("seed", value.seed);
  f("driver", value.driver);
  f("runtime", value.runtime);
  f("compiler", value.compiler);
  f("revision", value.revision);
  f("build", value.build);
  f("cuvette", value.cuvette);
  f("started", value.started);
  f("shard", value.shard);
  f("experiments", value.experiments);
}

}  // namespace cuvette::detail::results

namespace cuvette::detail::base {
namespace {

template <class Enum>
Enum named(const json& from, Enum last, const char* expected) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (from == to_string(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  wrong_type(from, expected);
}

/// Release 0.1.0 stored this message, and no cause beside it.
constexpr const char* first_infeasible_message = "ruled out by feasible()";

}  // namespace

template <>
json encode(const status& value) {
  return to_string(value);
}
template <>
void decode(const json& from, status& value) {
  value = named(from, status::skipped, "a status");
}

template <>
json encode(const results::verdict& value) {
  return to_string(value);
}
template <>
void decode(const json& from, results::verdict& value) {
  value = named(from, results::verdict::slower, "a verdict");
}

template <>
json encode(const results::skip_cause& value) {
  return to_string(value);
}
template <>
void decode(const json& from, results::skip_cause& value) {
  value = named(from, results::skip_cause::needs_architecture, "a cause for skipping");
}

template <>
json encode(const results::warning& value) {
  return value.text;
}
template <>
void decode(const json& from, results::warning& value) {
  decode(from, value.text);
}

template <>
json encode(const results::finding& value) {
  return encode_fields(value);
}

template <>
json encode(const backend::target& value) {
  return backend::traits_of(value).backend;
}
template <>
void decode(const json& from, backend::target& value) {
  const auto* found = std::ranges::find(backend::targets, decoded<std::string>(from),
                                        &backend::target_traits::backend);
  if (found == backend::targets.end()) wrong_type(from, "a backend");
  value = found->which;
}

template <>
json encode(const results::axis_value& value) {
  return std::visit([](const auto& each) { return json(each); }, value);
}
template <>
void decode(const json& from, results::axis_value& value) {
  const bool too_large = from.is_number_unsigned() &&
                         from.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max();
  if (from.is_number_integer() && !too_large) {
    value = from.get<std::int64_t>();
  } else if (from.is_number()) {
    value = from.get<double>();
  } else if (from.is_boolean()) {
    value = dump(from);
  } else if (from.is_string()) {
    value = from.get<std::string>();
  } else {
    wrong_type(from, "a number or a name");
  }
}

template <>
json encode(const results::axis_values& values) {
  json object = json::object();
  for (const auto& [name, value] : values) object[name] = encode(value);
  return object;
}
template <>
void decode(const json& from, results::axis_values& values) {
  if (!from.is_object()) wrong_type(from, "an object");
  for (const auto& [name, value] : from.items()) {
    values.emplace_back(name, decoded<results::axis_value>(value));
  }
}

template <>
json encode(const results::counter_values& values) {
  return values;
}
template <>
void decode(const json& from, results::counter_values& values) {
  if (!from.is_object()) wrong_type(from, "an object");
  for (const auto& [name, value] : from.items()) {
    if (!value.is_null()) values[name] = decoded<double>(value);  // null was a NaN
  }
}

template <>
json encode(const backend::device_record& value) {
  return encode_fields(value);
}
template <>
void decode(const json& from, backend::device_record& value) {
  decode_fields(from, value);
}

template <>
json encode(const results::run_context& value) {
  return encode_fields(value);
}
template <>
void decode(const json& from, results::run_context& value) {
  decode_fields(from, value);
}

template <>
json encode(const results::case_record& value) {
  json object = encode_fields(value);
  if (!value.time_ns) object["time_ns"] = nullptr;
  if (value.counters.empty()) object.erase("counters");
  return object;
}
template <>
void decode(const json& from, results::case_record& value) {
  decode_fields(from, value);
  if (value.state == status::skipped && value.message == first_infeasible_message) {
    value.skipped_because = results::skip_cause::infeasible;
  }
  if (failed(value.state) || value.state == status::skipped) value.time_ns.reset();
  if (!value.time_ns) return;
  const results::interval& time = *value.time_ns;
  if (time.low < 0 || time.low > time.median || time.median > time.high) {
    throw usage_error("\"time_ns\" must have 0 <= low <= median <= high");
  }
}

}  // namespace cuvette::detail::base
