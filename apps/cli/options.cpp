#include <cuvette/error.hpp>

#include <filesystem>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "runner/numbers.hpp"

namespace cuvette::cli {
namespace {

using detail::concat;

/// An option with one value, whose `take` may throw a `usage_error`.
CLI::Option* add_parsed(CLI::App& parser, const std::string& name,
                        const std::function<void(const std::string&)>& take, const std::string& help) {
  const auto named = [=](const std::string& text) {
    try {
      take(text);
    } catch (const usage_error& cause) {
      throw usage_error(concat(name, ": ", cause.what()));
    }
  };
  return parser.add_option_function<std::string>(name, named, help);
}

CLI::Option* add_seconds(CLI::App& parser, const std::string& name, double& seconds,
                         const std::string& help) {
  const auto take = [&seconds](const std::string& text) {
    seconds = detail::parse_real(text);
    if (seconds <= 0) throw usage_error("the number of seconds must be positive");
  };
  return add_parsed(parser, name, take, concat(help, " (default ", seconds, ')'))->type_name("SECONDS");
}

void take_shard(const std::string& text, sweep_options& options) {
  const std::vector<std::string> parts = detail::split(text, '/');
  if (parts.size() != 2) throw usage_error("write I/N, as in 2/8");
  const detail::shard_record shard{detail::parse_integer(parts[0]), detail::parse_integer(parts[1]), ""};
  if (shard.index < 1 || shard.index > shard.count) throw usage_error("I counts from 1 to N");
  options.shard = shard;
}

void take_seed(const std::string& text, std::uint64_t& seed) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (failure == std::errc{} && end == text.data() + text.size()) return;
  const std::int64_t value = detail::parse_integer(text);
  if (value < 0) throw usage_error("a seed cannot be negative");
  seed = value;
}

}  // namespace

CLI::Option* add_repeatable(CLI::App& parser, const std::string& names,
                            std::function<void(const std::string&)> take, const std::string& help) {
  const auto take_all = [take = std::move(take)](const CLI::results_t& texts) {
    for (const std::string& text : texts) take(text);
    return true;
  };
  return parser.add_option(names, take_all, help)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::Option* add_percentage(CLI::App& parser, const std::string& name, double& share,
                            const std::string& help) {
  const auto take = [&share](std::string text) {
    if (text.ends_with('%')) text.pop_back();
    share = detail::parse_real(text) / 100;
    if (share < 0) throw usage_error("a percentage cannot be negative");
  };
  return add_parsed(parser, name, take, concat(help, " (default ", share * 100, "%)"))->type_name("PERCENT");
}

void add_build_options(CLI::App& parser, sweep_options& options) {
  detail::sources& sources = options.lab.experiments;
  // Absolute, since the same words in another folder must not find the same cached build.
  const auto absolute = [](const std::string& path) { return std::filesystem::absolute(path).string(); };
  const std::vector<CLI::Option*> added{
      add_repeatable(parser, "-I,--include",
                     [&, absolute](const std::string& path) { sources.compile_flags.push_back("-I" + absolute(path)); },
                     "Search this folder for headers")->type_name("FOLDER"),
      add_repeatable(parser, "-D,--define",
                     [&](const std::string& macro) { sources.compile_flags.push_back("-D" + macro); },
                     "Define a macro")->type_name("NAME[=VALUE]"),
      add_repeatable(parser, "--flag",
                     [&](const std::string& flag) { sources.compile_flags.push_back(flag); },
                     "Pass a flag to nvcc, as in --flag=--use_fast_math")->type_name("FLAG"),
      add_repeatable(parser, "-L,--library-path",
                     [&, absolute](const std::string& path) { sources.link_flags.push_back("-L" + absolute(path)); },
                     "Search this folder for libraries")->type_name("FOLDER"),
      add_repeatable(parser, "-l,--library",
                     [&](const std::string& name) { sources.link_flags.push_back("-l" + name); },
                     "Link a library")->type_name("NAME")};
  for (CLI::Option* option : added) option->group("Building .cu files");
}

void add_selection_options(CLI::App& parser, sweep_options& options) {
  parser.add_option("NAME", options.names,
                    "An experiment, EXPERIMENT/VARIANT, a glob of either, or the path of a .cu file")
      ->type_name("");
  parser.add_flag("--all", options.all, "Every experiment");
  add_repeatable(parser, "-a,--axis", [&](const std::string& text) { options.axes.push_back(text); },
                 "Values of an axis: n=2^20, n=[1000,4Mi], n=[2:10:2], n[pow2]=[12:28:2]")
      ->type_name("AXIS=VALUES");
  add_parsed(parser, "--seed", [&](const std::string& text) { take_seed(text, options.dispatch.job.seed); },
             "Seed of the random input (default 1)")->type_name("NUMBER");
  add_seconds(parser, "--timeout", options.dispatch.timeout_seconds,
              "Give up on a launch, a hook or a reference after this long");
  add_build_options(parser, options);
}

void add_execution_options(CLI::App& parser, sweep_options& options) {
  const auto take_backend = [&](const std::string& name) {
    using detail::backend_choice;
    options.lab.backend = name == "gpu"   ? backend_choice::gpu
                          : name == "cpu" ? backend_choice::cpu
                                          : backend_choice::automatic;
  };
  add_parsed(parser, "--backend", take_backend, "auto takes the GPU if there is one, else the CPU")
      ->check(CLI::IsMember({"auto", "gpu", "cpu"}))->type_name("NAME");
  parser.add_option("--devices", options.lab.devices, "Spread the problems over GPUs: 0,1 or all")
      ->type_name("LIST");
  add_parsed(parser, "--shard", [&](const std::string& text) { take_shard(text, options); },
             "Run only part I of N, counting from 1")->type_name("I/N");
  parser.add_flag("--resume", options.resume, "Keep the cases in the --json file, and run the rest");
}

void add_timing_options(CLI::App& parser, sweep_options& options) {
  detail::job_options& job = options.dispatch.job;
  const std::vector<CLI::Option*> added{
      add_parsed(parser, "--cache", [&](const std::string& mode) { job.cold_cache = mode == "cold"; },
                 "Whether L2 is flushed before each launch (default cold)")
          ->check(CLI::IsMember({"cold", "warm"}))->type_name("MODE"),
      add_percentage(parser, "--precision", job.precision, "Stop sampling once the median is known this well"),
      add_seconds(parser, "--budget", job.budget_seconds, "Or once a case has been sampled this long")};
  for (CLI::Option* option : added) option->group("Measuring");
}

void add_output_options(CLI::App& parser, output_paths& paths) {
  const std::vector<CLI::Option*> added{
      parser.add_option("--json", paths.json, "Write a results file"),
      parser.add_option("--csv", paths.csv, "Write CSV"),
      parser.add_option("--markdown", paths.markdown, "Write the table as Markdown"),
      parser.add_option("--benchmark-json", paths.benchmark_json, "Write Google Benchmark's JSON")};
  for (CLI::Option* option : added) option->type_name("FILE")->group("Output (- is standard output)");
}

}  // namespace cuvette::cli
