#include "sweep/worker_pool.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "base/parallel.hpp"
#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "cases/numbers.hpp"
#include "config.hpp"
#include "device/no_device.hpp"
#include "sweep/build/steps.hpp"

namespace cuvette::detail::sweep {
namespace {

/// What can be told without building or starting anything.
std::string obvious_lack_of_gpu() {
  if (!has_gpu_support()) return "Cuvette was built without a CUDA toolkit";
  if (!base::shared_library{"libcuda.so.1"}) return "no NVIDIA driver was found";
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

built_worker build_for(sources experiments, backend::target where) {
  if (!experiments.files.empty() && base::environment("CUVETTE_ARCHITECTURES").empty() &&
      !obvious_lack_of_gpu().empty()) {
    experiments.default_architectures = "90a";  // which takes most code, and none will run here
  }
  return worker_program(experiments, where);
}

worker_command command_for(const built_worker& worker, worker_output output) {
  worker_command how{{.words = {worker.program}}, output};
  // One that calls the driver would not even start without it.
  const std::string stand_in = worker.program + ".no-driver";
  if (std::filesystem::exists(stand_in) && !base::shared_library{"libcuda.so.1"}) {
    const std::string others = base::environment("LD_LIBRARY_PATH");
    how.start.environment = {"LD_LIBRARY_PATH=" + stand_in + (others.empty() ? "" : ':' + others)};
  }
  return how;
}

void open_gpus(worker_pool& pool, const worker_command& plain) {
  const std::string& devices = pool.origin.devices;
  if (devices.empty()) {
    pool.context = pool.slots.emplace_back(plain).start();
    return;
  }
  for (const std::string& mask : device_masks(devices, std::getenv("CUDA_VISIBLE_DEVICES"))) {
    worker_slot slot{plain};
    slot.command.start.environment.push_back("CUDA_VISIBLE_DEVICES=" + mask);
    results::run_context context;
    try {
      context = slot.start();
    } catch (const error& cause) {
      const bool absent = dynamic_cast<const backend::no_device_error*>(&cause) != nullptr;
      if (devices == "all" && absent && !pool.slots.empty()) return;
      throw usage_error(fmt::format("device {}: {}", mask, cause.what()));
    }
    if (pool.slots.empty()) pool.context = context;
    if (context.device.name != pool.context.device.name) {
      throw usage_error(
          fmt::format("one sweep needs GPUs of one model, but these include a {} and a {}",
                      pool.context.device.name, context.device.name));
    }
    pool.slots.push_back(std::move(slot));
  }
}

/// Returns why none could be opened, or nothing.
std::string try_gpus(worker_pool& pool, built_worker& worker) {
  std::string reason = obvious_lack_of_gpu();
  try {
    if (!reason.empty()) return reason;
    worker = build_for(pool.origin.experiments, backend::target::gpu);
    open_gpus(pool, command_for(worker, pool.origin.output));
  } catch (const usage_error&) {
    throw;
  } catch (const error& cause) {
    reason = cause.what();
    pool.slots.clear();
  }
  return reason;
}

built_worker build_emulation(const pool_options& options, results::run_mode mode) {
  using enum backend::target;
  const bool checks = mode == results::run_mode::check;
  const bool traces = mode == results::run_mode::predict;
  const backend::target on_cpu = checks || traces ? cpu_checked : cpu;
  const std::string obstacle = lack_of_ptx();
  if (options.where == ptx && !obstacle.empty())
    throw usage_error("the ptx backend cannot be used: " + obstacle);
  if (options.where == cpu ||
      (!options.where && (!obstacle.empty() || base::environment("CUVETTE_EMULATION") == "cpu")))
    return build_for(options.experiments, on_cpu);
  try {
    if (traces && !options.where) {
      // A file that only g++ reads still gets a prediction, though a rougher one.
      for (const backend::target where : {ptx, on_cpu}) {
        if (const auto built = try_build(options.experiments, where)) return *built;
      }
    }
    return build_for(options.experiments, checks ? ptx_checked : ptx);
  } catch (const no_toolkit_error&) {
    if (options.where) throw;
    return build_for(options.experiments, on_cpu);
  }
}

}  // namespace

std::optional<built_worker> try_build(sources experiments, backend::target where) try {
  if (experiments.shown == build_output::all) experiments.shown = build_output::on_success;
  experiments.keep_going = false;
  return build_for(experiments, where);
} catch (const build_error&) {
  return std::nullopt;
}

std::string lack_of_ptx() {
  if (!has_gpu_support()) return "Cuvette was built without a CUDA toolkit";
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return "this processor lacks AVX2";
#endif
  return "";
}

std::vector<std::string> device_masks(const std::string& devices, const char* visible) {
  constexpr int most_devices = 64;
  std::vector<std::string> all;
  if (visible != nullptr) all = base::split(visible, ',');
  for (int i = 0; i < most_devices && visible == nullptr; ++i) all.push_back(std::to_string(i));
  if (devices == "all") return all;

  std::vector<std::string> masks;
  for (const std::string& item : base::split(devices, ',')) {
    const std::int64_t index = cases::parse_integer(base::trim(item));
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

worker_pool::worker_pool(pool_options options, results::run_mode mode)
    : origin(std::move(options)) {
  const bool may_use_gpu = origin.where.value_or(backend::target::gpu) == backend::target::gpu &&
                           mode != results::run_mode::predict;
  if (!may_use_gpu && !origin.devices.empty()) {
    throw usage_error(fmt::format("--devices chooses GPUs, so it cannot go with --backend {}",
                                  backend::traits_of(origin.where.value()).backend));
  }
  built_worker worker;
  if (may_use_gpu) why_no_gpu = try_gpus(*this, worker);
  if (may_use_gpu && slots.empty() && (origin.where || !origin.devices.empty())) {
    throw no_gpu_error("no GPU can be used: " + why_no_gpu);
  }
  if (slots.empty()) {
    worker = build_emulation(origin, mode);
    const worker_command command = command_for(worker, origin.output);
    context = slots.emplace_back(command).start();
    // The others start when there is work for them. Times need the host to themselves.
    const std::size_t jobs = origin.jobs != 0 ? origin.jobs : base::usable_cores();
    const bool untimed = mode == results::run_mode::check || mode == results::run_mode::predict;
    while (untimed && slots.size() < jobs) slots.emplace_back(command);
  }
  failures = worker.failures;
  // A further worker must have the same experiments.
  origin.experiments.files = worker.files;
  origin.experiments.keep_going = false;
  catalog = slots.front().current->catalog();
  // Not at the build, which a commit does not repeat.
  if (!origin.experiments.files.empty()) context.revision = current_revision(origin.experiments);
  context.cuvette = config::version;
  context.started = current_time();
}

void worker_pool::close() {
  for (worker_slot& slot : slots) slot.close();
}

std::string lack_of_gpu() {
  std::string reason = obvious_lack_of_gpu();
  try {
    if (!reason.empty()) return reason;
    worker_slot{command_for(build_for({}, backend::target::gpu), worker_output::inherited)}.start();
  } catch (const backend::no_device_error& cause) {
    reason = cause.what();
  }
  return reason;
}

listed_catalog read_catalog(const pool_options& options) {
  const sources& experiments = options.experiments;
  const auto ask = [&](backend::target where, build_output shown) {
    sources attempt = experiments;
    attempt.shown = shown;
    attempt.keep_going &= shown == build_output::all;
    const built_worker worker = build_for(attempt, where);
    return listed_catalog{worker_process(command_for(worker, options.output)).catalog(),
                          worker.failures};
  };
  if (options.where == backend::target::gpu && !has_gpu_support())
    throw usage_error(obvious_lack_of_gpu());
  if (options.where == backend::target::ptx && !lack_of_ptx().empty())
    throw usage_error(lack_of_ptx());
  if (options.where || experiments.files.empty() || !has_gpu_support()) {
    return ask(options.where.value_or(backend::target::cpu), build_output::all);
  }
  // g++ is quicker, but only nvcc reads all of CUDA.
  try {
    return ask(backend::target::cpu, build_output::on_success);
  } catch (const usage_error&) {
    try {
      return ask(backend::target::gpu, build_output::all);
    } catch (const no_toolkit_error&) {
      return ask(backend::target::cpu, build_output::all);  // to show why it does not compile
    }
  }
}

}  // namespace cuvette::detail::sweep
