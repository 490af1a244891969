#include "sweep/worker_pool.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "cases/numbers.hpp"
#include "config.hpp"
#include "device/host_memory.hpp"

namespace cuvette::detail {
namespace {

/// What can be told without building or starting anything.
std::string obvious_lack_of_gpu() {
  if (!has_gpu_support()) return "Cuvette was built without a CUDA toolkit";
  if (!shared_library{"libcuda.so.1"}) return "no NVIDIA driver was found";
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) {
    return "CUDA_VISIBLE_DEVICES hides every GPU";
  }
  return "";
}

std::string current_time() {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  gmtime_r(&now, &utc);
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc)};
}

run_context open(station& place) {
  place.current = std::make_unique<worker>(place.command);
  return place.current->ask(message_kind::context).context.value_or(run_context{});
}

void open_gpus(laboratory& lab, const worker_command& base, const std::string& devices) {
  if (devices.empty()) {
    lab.context = open(lab.stations.emplace_back(station{base, nullptr}));
    return;
  }
  for (const std::string& mask : device_masks(devices, std::getenv("CUDA_VISIBLE_DEVICES"))) {
    station place{base, nullptr};
    place.command.start.environment.push_back("CUDA_VISIBLE_DEVICES=" + mask);
    run_context context;
    try {
      context = open(place);
    } catch (const error& cause) {
      const bool past_the_last = std::string_view(cause.what()).ends_with("(cudaErrorNoDevice)");
      if (devices == "all" && past_the_last && !lab.stations.empty()) return;
      throw usage_error(fmt::format("device {}: {}", mask, cause.what()));
    }
    if (lab.stations.empty()) lab.context = context;
    if (context.device.name != lab.context.device.name) {
      throw usage_error(
          fmt::format("one sweep needs GPUs of one model, but these include a {} and a {}",
                      lab.context.device.name, context.device.name));
    }
    lab.stations.push_back(std::move(place));
  }
}

}  // namespace

std::vector<std::string> device_masks(const std::string& devices, const char* visible) {
  constexpr int most_devices = 64;
  std::vector<std::string> all;
  if (visible != nullptr) all = split(visible, ',');
  for (int i = 0; i < most_devices && visible == nullptr; ++i) all.push_back(std::to_string(i));
  if (devices == "all") return all;

  std::vector<std::string> masks;
  for (const std::string& item : split(devices, ',')) {
    const std::int64_t index = parse_integer(trim(item));
    if (index < 0 || index >= std::ssize(all)) {
      throw usage_error(fmt::format(
          "--devices: there is no device {}{}", index,
          visible != nullptr ? fmt::format(" among CUDA_VISIBLE_DEVICES={}", visible) : ""));
    }
    if (std::ranges::find(masks, all[index]) != masks.end()) {
      throw usage_error(fmt::format("--devices: device {} is given twice", index));
    }
    masks.push_back(all[index]);
  }
  return masks;
}

laboratory::laboratory(const laboratory_options& options) {
  const auto command_for = [&](flavor which) {
    return worker_command{{.words = {worker_program(options.experiments, which)}}, options.output};
  };
  if (options.backend == backend_choice::cpu && !options.devices.empty()) {
    throw usage_error("--devices chooses GPUs, so it cannot go with --backend cpu");
  }
  if (options.backend != backend_choice::cpu) {
    why_no_gpu = obvious_lack_of_gpu();
    try {
      if (why_no_gpu.empty()) open_gpus(*this, command_for(flavor::gpu), options.devices);
    } catch (const usage_error&) {
      throw;
    } catch (const error& cause) {
      why_no_gpu = cause.what();
      stations.clear();
    }
    if (stations.empty() && (options.backend == backend_choice::gpu || !options.devices.empty())) {
      throw usage_error("no GPU can be used: " + why_no_gpu);
    }
  }
  if (stations.empty()) {
    const flavor which = options.instrumented ? flavor::check : flavor::cpu;
    context = open(stations.emplace_back(station{command_for(which), nullptr}));
  }
  catalog = stations.front().current->ask(message_kind::catalog).catalog;
  const std::string program = read_file(stations.front().command.start.words.front());
  context.build = fmt::format("{:x}", backend::host_checksum(program.data(), program.size()));
  context.cuvette = config::version;
  context.started = current_time();
}

void laboratory::close() {
  for (station& place : stations) {
    if (place.current) place.current->quit();
    place.current.reset();
  }
}

}  // namespace cuvette::detail
