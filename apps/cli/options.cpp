#include "cli/options.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <charconv>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cases/numbers.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::cli {
namespace {

option seconds_option(const std::string& name, double& seconds, const std::string& help) {
  return {name, "SECONDS", fmt::format("{} (default {})", help, seconds),
          [&seconds](const std::string& text) {
            seconds = cases::parse_real(text);
            if (seconds <= 0) throw usage_error("the number of seconds must be positive");
          }};
}

results::shard_record parse_shard(const std::string& text) {
  const std::vector<std::string> parts = base::split(text, '/');
  if (parts.size() != 2) throw usage_error("write I/N, as in 2/8");
  results::shard_record shard{cases::parse_integer(parts[0]), cases::parse_integer(parts[1]), ""};
  if (shard.index < 1 || shard.index > shard.count) throw usage_error("I counts from 1 to N");
  return shard;
}

std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (failure == std::errc{} && end == text.data() + text.size()) return seed;
  const std::int64_t value = cases::parse_integer(text);
  if (value < 0) throw usage_error("a seed cannot be negative");
  return value;
}

}  // namespace

option_list grouped(const char* group, option_list options) {
  for (option& each : options) each.group = group;
  return options;
}

std::size_t choice(const std::string& value, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, value);
  if (found != choices.end()) return found - choices.begin();
  throw usage_error(fmt::format("'{}' is none of {}", value, base::join(choices, ", ")));
}

option percentage_option(const std::string& name, double& share, const std::string& help) {
  return {name, "PERCENT", fmt::format("{} (default {}%)", help, share * 100),
          [&share](std::string text) {
            if (text.ends_with('%')) text.pop_back();
            share = cases::parse_real(text) / 100;
            if (share < 0) throw usage_error("a percentage cannot be negative");
          }};
}

option strict_option(bool& strict) {
  return {"--strict", "", "Exit with 1 on a warning too", into(strict)};
}

option_list selection_options(sweep_options& options) {
  return {
      {"NAME", "", "An experiment, EXPERIMENT/VARIANT, a glob of either, or the path of a .cu file",
       into(options.names), true},
      {"--all", "", "Every experiment", into(options.all)},
      {"-a,--axis", "AXIS=VALUES",
       "Values of an axis: n=2^20, n=[1000,4Mi], n=[2:10:2], n[pow2]=[12:28:2]; or of several in "
       "lockstep: 'rows,cols=(8,768),(4,1024)'",
       into(options.axes), true},
      {"--baseline", "VARIANT", "Measure speed-ups against this variant, and run it too",
       into(options.run.dispatch.job.baseline)},
      {"--seed", "NUMBER", "Seed of the random input (default 1)",
       [&](const std::string& text) { options.run.dispatch.job.seed = parse_seed(text); }},
      seconds_option("--timeout", options.run.dispatch.timeout_seconds,
                     "Give up on a launch, a hook or a reference after this long"),
      strict_option(options.strict)};
}

option backend_option(sweep_options& options, const char* help) {
  return {"--backend", "auto|gpu|ptx|cpu", help, [&](const std::string& name) {
            constexpr std::optional<backend::target> targets[] = {
                std::nullopt, backend::target::gpu, backend::target::ptx, backend::target::cpu};
            options.workers.where = targets[choice(name, {"auto", "gpu", "ptx", "cpu"})];
          }};
}

option machine_option(sweep_options& options, const std::string& help) {
  return {"--machine", "NAME|FILE", help, [&](const std::string& name) {
            options.run.predict_for = model::find_machine(name, sweep::machine_folders());
          }};
}

option cache_option(sweep_options& options) {
  return {"--cache", "cold|warm", "Whether L2 is flushed before each launch (default cold)",
          [&](const std::string& mode) {
            options.run.dispatch.job.cold_cache = choice(mode, {"cold", "warm"}) == 0;
          }};
}

option jobs_option(sweep_options& options, const std::string& help) {
  return {"-j,--jobs", "N", help + " (default: one a core)", [&](const std::string& text) {
            const std::int64_t count = cases::parse_integer(text);
            if (count < 1 || count > 1024) throw usage_error("it must be from 1 to 1024");
            options.workers.jobs = count;
          }};
}

option_list execution_options(sweep_options& options) {
  return {backend_option(options),
          {"--devices", "LIST", "Spread the problems over GPUs: 0,1 or all",
           into(options.workers.devices)},
          {"--shard", "I/N", "Run only part I of N, counting from 1",
           [&](const std::string& text) { options.run.shard = parse_shard(text); }},
          {"--dump", "FOLDER", "Save each failed case's inputs, outputs and expected values here",
           [&](const std::string& folder) {
             if (folder.empty()) throw usage_error("the folder has no name");
             base::prepare_output(folder + "/case");
             options.run.dispatch.job.dump_folder = folder;
           }},
          {"--resume", "", "Keep the cases in the --json file, and run the rest",
           into(options.run.resume)}};
}

option_list timing_options(sweep_options& options) {
  cases::job_options& job = options.run.dispatch.job;
  return grouped(
      "Measuring",
      {cache_option(options),
       percentage_option("--precision", job.precision,
                         "Stop sampling once a time is known this well"),
       seconds_option("--budget", job.budget_seconds, "Or once a case has been sampled this long"),
       {"--sustained", "",
        "Time each case once the clock has settled under its load, and give its energy",
        into(job.sustained)}});
}

option_list comparison_options(results::compare_options& options) {
  return grouped(
      "Comparing",
      {percentage_option("--threshold", options.threshold, "Ignore changes up to this"),
       {"--across-devices", "", "Allow different GPU models", into(options.across_devices)}});
}

}  // namespace cuvette::detail::cli
