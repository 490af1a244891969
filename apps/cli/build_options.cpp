#include <cuvette/error.hpp>

#include <filesystem>

#include "base/text.hpp"
#include "cli/options.hpp"

namespace cuvette::detail::cli {
namespace {

/// Takes "sm_90a" and "8.6" too. Checked here, so that a mistake shows on a host without nvcc.
std::string parse_architectures(const std::string& list) {
  if (list == "auto") return list;
  std::vector<std::string> names = base::split(list, ',');
  for (std::string& name : names) {
    const std::string given(base::trim(name));
    name = base::replace_all(given.starts_with("sm_") ? given.substr(3) : given, ".", "");
    const std::string number =
        name.ends_with('a') || name.ends_with('f') ? name.substr(0, name.size() - 1) : name;
    if (!base::matches("[1-9][0-9]", number) && !base::matches("[1-9][0-9][0-9]", number)) {
      throw usage_error(fmt::format("'{}' is no GPU architecture; write 90 for sm_90", given));
    }
  }
  return base::join(names, ",");
}

}  // namespace

option_list build_options(sweep_options& options) {
  const auto flag = [](std::vector<std::string>& flags, const char* prefix) {
    return [&flags, prefix](const std::string& text) { flags.push_back(prefix + text); };
  };
  // Absolute, since the same words in another folder must not find the same cached build.
  const auto folder = [&](std::vector<std::string>& flags, const char* prefix) {
    return [take = flag(flags, prefix)](const std::string& path) {
      take(std::filesystem::absolute(path));
    };
  };
  auto& compile = options.workers.experiments.compile_flags;
  auto& link = options.workers.experiments.link_flags;
  return grouped(
      "Building .cu files",
      {{"-I,--include", "FOLDER", "Search this folder for headers", folder(compile, "-I"), true},
       {"-D,--define", "NAME[=VALUE]", "Define a macro", flag(compile, "-D"), true},
       {"--flag", "FLAG", "Pass a flag to nvcc, as in --flag=--use_fast_math", flag(compile, ""),
        true},
       {"--arch", "LIST",
        "GPU architectures to compile for, as in 80,90a (default: the local GPUs'; 90a in exec)",
        [&options](const std::string& list) {
          options.workers.experiments.architectures = parse_architectures(list);
        }},
       {"-L,--library-path", "FOLDER", "Search this folder for libraries", folder(link, "-L"),
        true},
       {"-l,--library", "NAME", "Link a library", flag(link, "-l"), true}});
}

}  // namespace cuvette::detail::cli
