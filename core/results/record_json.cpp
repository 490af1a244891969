#include <limits>

#include "results/json.hpp"

namespace cuvette::detail {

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
}

template <class Fields>
void fields(Fields& f, case_record& value) {
  f.required("experiment", value.experiment);
  f.required("variant", value.variant);
  f("params", value.params);
  f.required("status", value.state);
  f("message", value.message);
  f("time_ns", value.time_ns);
  f("bytes", value.bytes);
  f("flops", value.flops);
  f("speedup", value.over_baseline);
  f("measurement", value.measured);
  f("launch", value.launch);
  f("prediction", value.predicted);
  f("warnings", value.warnings);
  f("device_uuid", value.device_uuid);
}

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

template <class Fields>
void fields(Fields& f, shard_record& value) {
  f.required("index", value.index);
  f.required("count", value.count);
  f("sweep", value.sweep);
}

template <class Fields>
void fields(Fields& f, run_context& value) {
  f.required("backend", value.backend);
  f("device", value.device);
  f("command", value.command);
  f("cache", value.cache);
  f("seed", value.seed);
  f("driver", value.driver);
  f("runtime", value.runtime);
  f("compiler", value.compiler);
  f("revision", value.revision);
  f("build", value.build);
  f("cuvette", value.cuvette);
  f("started", value.started);
  f("shard", value.shard);
}

namespace {

template <class Enum>
Enum named(const json& from, Enum last, const char* expected) {
  for (int i = 0; i <= static_cast<int>(last); ++i) {
    if (from == to_string(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  wrong_type(from, expected);
}

}  // namespace

json encode(status value) { return cuvette::to_string(value); }
json encode(verdict value) { return to_string(value); }
json encode(const device_record& device) { return encode<device_record>(device); }
json encode(const run_context& context) { return encode<run_context>(context); }

json encode(const axis_value& value) {
  return std::visit([](const auto& each) { return json(each); }, value);
}

json encode(const axis_values& values) {
  json object = json::object();
  for (const auto& [name, value] : values) object[name] = encode(value);
  return object;
}

json encode(const case_record& record) {
  json object = encode<case_record>(record);
  if (!record.time_ns) object["time_ns"] = nullptr;
  return object;
}

void decode(const json& from, status& value) { value = named(from, status::skipped, "a status"); }
void decode(const json& from, verdict& value) { value = named(from, verdict::slower, "a verdict"); }
void decode(const json& from, device_record& device) { decode<device_record>(from, device); }
void decode(const json& from, run_context& context) { decode<run_context>(from, context); }

void decode(const json& from, axis_value& value) {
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

void decode(const json& from, axis_values& values) {
  if (!from.is_object()) wrong_type(from, "an object");
  for (const auto& [name, value] : from.items()) {
    values.emplace_back(name, decoded<axis_value>(value));
  }
}

void decode(const json& from, case_record& record) {
  decode<case_record>(from, record);
  if (failed(record.state) || record.state == status::skipped) record.time_ns.reset();
  if (!record.time_ns) return;
  const interval& time = *record.time_ns;
  if (time.low < 0 || time.low > time.median || time.median > time.high) {
    throw usage_error("\"time_ns\" must have 0 <= low <= median <= high");
  }
}

}  // namespace cuvette::detail
