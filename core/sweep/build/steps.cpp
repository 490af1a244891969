#include "sweep/build/steps.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "sweep/build/cache.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::sweep {
namespace fs = std::filesystem;
namespace {

using words = std::vector<std::string>;

// Exit statuses of the scripts.
constexpr int no_toolkit = 4;
constexpr int no_experiment = 5;

words find_toolchain(const sources& from, const std::string& flavor) {
  base::command search{.words = {support_folder() + "/find-toolchain", flavor}};
  const std::string& list =
      from.architectures.empty() ? from.default_architectures : from.architectures;
  if (!list.empty()) search.environment = {"CUVETTE_ARCHITECTURES=" + list};
  const auto [status, output] = base::capture(search);
  throw_if_interrupted();
  if (status == no_toolkit) throw no_toolkit_error(std::string(base::trim(output)));
  if (status != 0)
    throw usage_error(fmt::format("cannot build experiment files: {}", base::trim(output)));
  return base::split(base::trim(output), '\n');
}

void add_each(words& to, const char* option, const words& values) {
  for (const std::string& value : values) to.insert(to.end(), {option, value});
}

/// `script` is build-worker's command line, less the folder.
build_product make(cache_entry& entry, words script, const std::string& news, build_output shown) {
  if (entry.is_built()) return {entry.product(), entry.checksum()};
  if (const auto output = entry.known_failure(); output && shown != build_output::all)
    return {.output = *output};
  if (shown == build_output::all) base::write_all(STDERR_FILENO, news);
  script.insert(script.begin() + 3, entry.folder());
  const auto [status, output] = entry.build(std::move(script));
  if (status != 0) return {.output = output, .lacks_experiment = status == no_experiment};
  if (shown != build_output::none)
    base::write_all(STDERR_FILENO, shown == build_output::all ? output : news + output);
  return {.path = entry.product(), .checksum = entry.checksum(), .is_fresh = true};
}

std::string news_of(const std::string& source, const std::string& flavor) {
  return fmt::format("building {} ({})\n", base::printable(fs::path(source).filename().string()),
                     flavor.starts_with("ptx") ? "ptx" : flavor);
}

}  // namespace

words options_in(const std::string& source) {
  if (base::read_file(source).find("cuvette:") == std::string::npos) return {};
  const auto [status, output] = run_build({support_folder() + "/file-options", source});
  words options = base::split(output, '\n');
  std::erase_if(options, [](const std::string& line) { return !line.starts_with('-'); });
  return status == 0 ? options : words{};
}

builder::builder(sources from, backend::target where)
    : from_(std::move(from)),
      flavor_(backend::traits_of(where).flavor),
      compiled_for_(flavor_.starts_with("ptx") ? "gpu" : flavor_),
      has_twins_(where == backend::target::ptx_checked) {
  for (const std::string& file : std::exchange(from_.files, {})) {
    if (access(file.c_str(), R_OK) != 0) throw usage_error(base::system_failure("read", file));
    const auto is_same = [&](const std::string& other) { return fs::equivalent(file, other); };
    if (std::ranges::none_of(from_.files, is_same))
      from_.files.push_back(fs::absolute(file).lexically_normal());
  }
  tools_ = find_toolchain(from_, compiled_for_);
}

std::vector<compiled_file> builder::compile_all(file_kind kind) const {
  const std::size_t count = from_.files.size();
  std::vector<compiled_file> files(has_twins_ ? 2 * count : count);
  base::parallel_for(
      files.size(),
      [&](std::size_t i, std::size_t) {
        files[i] = compile(from_.files[i % count], kind, i < count ? compiled_for_ : "unoptimized");
      },
      1);
  for (std::size_t i = count; i < files.size(); ++i) {
    compiled_file& file = files[i - count];
    file.unoptimized = files[i].object;
    if (file.unoptimized.path.empty() && !file.object.path.empty()) file.object = file.unoptimized;
  }
  files.resize(count);
  return files;
}

compiled_file builder::compile(const std::string& source, file_kind kind) const {
  return compile(source, kind, compiled_for_);
}

compiled_file builder::compile(const std::string& source, file_kind kind,
                               const std::string& flavor) const {
  const words options = options_in(source);
  words script{support_folder() + "/build-worker",
               kind == file_kind::experiment ? "compile" : "compile-plain", flavor, "--input",
               source};
  add_each(script, "--compile", from_.compile_flags);
  add_each(script, "--tool", tools_);
  const auto is_arch = [](const std::string& option) { return option.starts_with("--arch="); };
  if (compiled_for_ == "gpu" && !from_.architectures.empty() &&
      std::ranges::any_of(options, is_arch))
    add_each(script, "--tool", {"fixed_architectures=yes"});

  sources searched{.files = {source}, .compile_flags = from_.compile_flags};
  searched.compile_flags.insert(searched.compile_flags.end(), options.begin(), options.end());
  cache_entry entry({.label = fs::path(source).stem().string() + '-' + flavor,
                     .product = "object",
                     .key = base::join(script, "\n"),
                     .searched = searched});
  // A plain file was announced when it was tried as an experiment.
  const std::string news =
      kind == file_kind::plain || flavor != compiled_for_ ? "" : news_of(source, flavor_);
  return {source, options, make(entry, script, news, from_.shown)};
}

build_product builder::link(const std::vector<compiled_file>& files, file_kind kind) const {
  words script{support_folder() + "/build-worker", "link",
               kind == file_kind::program ? "ptx-program" : flavor_};
  add_each(script, "--link", from_.link_flags);
  add_each(script, "--tool", tools_);
  build_step step{.label = fs::path(files.front().source).stem().string() + '-' + flavor_,
                  .product = "worker",
                  .key = base::join(script, "\n"),
                  .searched = {.link_flags = from_.link_flags}};
  words& flags = step.searched.link_flags;
  for (const compiled_file& file : files) {
    for (const build_product* object : {&file.object, &file.unoptimized}) {
      if (object->path.empty()) continue;
      add_each(script, "--input", {object->path});
      step.key += '\n' + fs::path(object->path).parent_path().string();
      step.made_from += object->checksum + '\n';
    }
    flags.insert(flags.end(), file.options.begin(), file.options.end());
  }
  cache_entry entry(std::move(step));
  // Otherwise the wait has been announced by whoever compiled.
  const bool only_links =
      entry.was_ever_built() &&
      std::ranges::none_of(files, [](const compiled_file& file) { return file.object.is_fresh; });
  return make(entry, script, only_links ? news_of(files.front().source, flavor_) : "", from_.shown);
}

}  // namespace cuvette::detail::sweep
