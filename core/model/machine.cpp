#include "model/machine.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "results/record_json.hpp"

namespace cuvette::detail::model {
namespace {

namespace fs = std::filesystem;

constexpr const char* format_name = "cuvette-machine";
constexpr int format_version = 1;

constexpr std::pair<const char*, double machine::*> figures[] = {
    {"launch_floor_ns", &machine::launch_floor_ns},
    {"dram_latency_ns", &machine::dram_latency_ns},
    {"l2_latency_ns", &machine::l2_latency_ns},
    {"atomic_turn_ns", &machine::atomic_turn_ns},
    {"dram_copy_gb_per_s", &machine::dram_copy_bandwidth},
    {"dram_read_gb_per_s", &machine::dram_read_bandwidth},
    {"dram_write_gb_per_s", &machine::dram_write_bandwidth},
    {"l2_read_gb_per_s", &machine::l2_read_bandwidth},
    {"l2_write_gb_per_s", &machine::l2_write_bandwidth},
    {"shared_gb_per_s", &machine::shared_bandwidth},
    {"dram_scattered_reads_per_ns", &machine::dram_scattered_reads},
    {"dram_scattered_writes_per_ns", &machine::dram_scattered_writes},
    {"l2_scattered_reads_per_ns", &machine::l2_scattered_reads},
    {"l2_scattered_writes_per_ns", &machine::l2_scattered_writes},
    {"l2_scattered_atomics_per_ns", &machine::l2_scattered_atomics},
    {"fp32_gflop_per_s", &machine::fp32_rate},
    {"fp64_gflop_per_s", &machine::fp64_rate}};

constexpr std::pair<const char*, double pipe_rates::*> pipe_figures[] = {
    {"integer_cycles", &pipe_rates::integer},
    {"multiply_cycles", &pipe_rates::multiply},
    {"wide_multiply_cycles", &pipe_rates::wide_multiply},
    {"fp16_cycles", &pipe_rates::fp16},
    {"special_cycles", &pipe_rates::special},
    {"shuffle_cycles", &pipe_rates::shuffle},
    {"constant_cycles", &pipe_rates::constant},
    {"mma_per_cycle", &pipe_rates::mma},
    {"mma_fp64_per_cycle", &pipe_rates::mma_fp64},
    {"wgmma_per_cycle", &pipe_rates::wgmma},
    {"l2_bytes_per_cycle", &pipe_rates::l2_bytes},
    {"special_wait_cycles", &pipe_rates::special_wait},
    {"shuffle_wait_cycles", &pipe_rates::shuffle_wait},
    {"shared_wait_cycles", &pipe_rates::shared_wait},
    {"l1_wait_cycles", &pipe_rates::l1_wait},
    {"barrier_wait_cycles", &pipe_rates::barrier_wait},
    {"barrier_turn_cycles", &pipe_rates::barrier_turn},
    {"integer_atomic_cycles", &pipe_rates::integer_atomic}};

void require_in_range(const char* key, double value, double least) {
  constexpr double most = 1e12;  // so that no product of them overflows
  if (value >= least && value <= most) return;
  throw usage_error(
      fmt::format("\"{}\" is {}, but must be from {} to {}", key, value, least, most));
}

void require_plausible(const machine& profile) {
  for (const auto& [key, member] : figures) require_in_range(key, profile.*member, 1e-6);
  for (const auto& [key, member] : pipe_figures)
    require_in_range(key, profile.rates().*member, 1e-6);
  const results::device_record& device = profile.device;
  for (const auto& [key, count] :
       {std::pair{"multiprocessors", device.multiprocessors},
        {"l2_bytes", device.l2_bytes},
        {"threads_per_multiprocessor", device.resident_threads},
        {"blocks_per_multiprocessor", device.resident_blocks},
        {"shared_bytes_per_multiprocessor", device.resident_shared_bytes}}) {
    require_in_range(key, static_cast<double>(count), 1);
  }
  require_in_range("clock_ghz", device.clock_ghz, 0.01);
  if (profile.device.multiprocessors > 1 << 20)
    throw usage_error("\"multiprocessors\" is too large");
  if (profile.blocks.empty()) throw usage_error("\"blocks\" is empty");
  double smaller = 0;
  for (const block_costs& each : profile.blocks) {
    require_in_range("threads", each.threads, std::exchange(smaller, each.threads) + 1);
    for (const double time : {each.dispatch_ns, each.turnover_ns, each.round_ns, each.barrier_ns}) {
      require_in_range("blocks", time, 0);
    }
  }
}

}  // namespace

template <class Fields>
void fields(Fields& f, block_costs& value) {
  f.required("threads", value.threads);
  f.required("dispatch_ns", value.dispatch_ns);
  f.required("turnover_ns", value.turnover_ns);
  f.required("round_ns", value.round_ns);
  f.required("barrier_ns", value.barrier_ns);
}

template <class Fields>
void fields(Fields& f, pipe_rates& value) {
  for (const auto& [key, member] : pipe_figures) f.required(key, value.*member);
}

template <class Fields>
void fields(Fields& f, machine& value) {
  f.required("name", value.name);
  f.required("device", value.device);
  f("driver", value.driver);
  f("measured", value.measured);
  for (const auto& [key, member] : figures) f.required(key, value.*member);
  f.required("blocks", value.blocks);
  f("pipes", value.pipes);
}

block_costs machine::costs_of(double threads) const {
  const auto above = std::ranges::lower_bound(blocks, threads, {}, &block_costs::threads);
  if (above == blocks.begin()) return blocks.front();
  if (above == blocks.end()) return blocks.back();
  const block_costs& below = above[-1];
  const auto between = [&](double block_costs::* member) {
    return std::lerp(below.*member, (*above).*member,
                     (threads - below.threads) / (above->threads - below.threads));
  };
  return {threads, between(&block_costs::dispatch_ns), between(&block_costs::turnover_ns),
          between(&block_costs::round_ns), between(&block_costs::barrier_ns)};
}

machine read_machine(const std::string& path) {
  const base::json document = base::read_json(path);
  base::require_format(document, path, format_name, format_version);
  try {
    auto profile = base::decoded<machine>(document);
    require_plausible(profile);
    return profile;
  } catch (const usage_error& cause) {
    throw usage_error(fmt::format("'{}' is malformed: {}", path, cause.what()));
  }
}

std::string to_json(const machine& profile) {
  base::json document = {{"format", format_name}, {"version", format_version}};
  document.update(base::encode(profile));
  return base::dump(document, 1) + '\n';
}

std::vector<machine> machines_in(const std::vector<std::string>& folders) {
  std::vector<machine> found;
  for (const std::string& folder : folders) {
    std::error_code missing;
    std::vector<fs::path> files{fs::directory_iterator(folder, missing), {}};
    std::ranges::sort(files);
    for (const fs::path& file : files) {
      if (file.extension() != ".json") continue;
      try {
        machine profile = read_machine(file);
        if (std::ranges::find(found, profile.name, &machine::name) == found.end()) {
          found.push_back(std::move(profile));
        }
      } catch (const usage_error&) {  // NOLINT(bugprone-empty-catch): asking for it by name tells
      }
    }
  }
  return found;
}

machine find_machine(const std::string& name_or_path, const std::vector<std::string>& folders) {
  if (name_or_path.ends_with(".json") || name_or_path.find('/') != std::string::npos) {
    return read_machine(name_or_path);
  }
  std::vector<std::string> names;
  const std::string wanted = base::to_lower(name_or_path);
  for (const std::string& folder : folders) {
    const fs::path own = fs::path(folder) / (wanted + ".json");
    if (fs::exists(own)) return read_machine(own);
  }
  for (const machine& profile : machines_in(folders)) {
    if (base::to_lower(profile.name) == wanted) return profile;
    names.push_back(profile.name);
  }
  throw usage_error(
      fmt::format("no machine named '{}' (known: {}); 'cuvette calibrate' measures one",
                  name_or_path, base::join(names, ", ")));
}

}  // namespace cuvette::detail::model
