#include <fcntl.h>
#include <unistd.h>

#include <cuvette/error.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/process.hpp"
#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "sweep/programs.hpp"

namespace cuvette::detail::cli {
namespace {

using namespace detail;
namespace fs = std::filesystem;

bool is_identifier(const std::string& name) {
  const auto in_word = [](unsigned char c) {
    return c < 128 && (std::isalnum(c) != 0 || c == '_');
  };
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name.front())) != 0 &&
         std::ranges::all_of(name, in_word) && name.find("__") == std::string::npos;
}

/// Only the compilers know all keywords, macros and functions.
bool is_taken(const std::string& text) {
  const base::scratch_folder folder;
  base::write_file(folder.file("trial.cu"), text);
  return base::capture(
             {.words = {sweep::support_folder() + "/parse-experiment", folder.file("trial.cu")}})
             .status == 3;
}

int create(const std::string& argument) {
  const fs::path path = argument.ends_with(".cu") ? argument : argument + ".cu";
  const std::string name = path.stem();
  if (!is_identifier(name)) {
    throw usage_error(
        fmt::format("'{}' cannot name a struct: start with a letter, and use letters, digits and "
                    "single underscores",
                    name));
  }
  const std::string text =
      base::replace_all(base::read_file(sweep::support_folder() + "/starter.cu"), "starter", name);
  if (is_taken(text)) {
    throw usage_error(fmt::format(
        "'{}' cannot name a struct, since C++, CUDA or Cuvette uses it; try '{}_kernel'", name,
        name));
  }
  base::prepare_output(path);
  const base::descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw usage_error(base::system_failure("create", path));
  if (!base::write_all(file.get(), text)) {
    const std::string cause = base::system_failure("write", path);
    unlink(path.c_str());
    throw usage_error(cause);
  }
  print(base::printable(fmt::format("wrote {}; next: cuvette run {}", path.string(),
                                    base::shell_quoted(path.string()))) +
        '\n');
  return 0;
}

}  // namespace

subcommand new_command() {
  const auto name = std::make_shared<std::string>();
  return {"new",
          "Write a short, working experiment to start from",
          {{{.names = "NAME",
             .value = "",
             .help = "Its name, perhaps with a folder in front",
             .take = into(*name),
             .required = true}}},
          "cuvette new mine && cuvette run mine.cu",
          [name] { return create(*name); }};
}

}  // namespace cuvette::detail::cli
