#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

// Subcommands describe themselves as data. Only parser.cpp includes CLI11, which takes seconds to
// compile, and the shell's completion is made from the same description.
namespace cuvette::detail::cli {

struct option {
  std::string names;  ///< "-a,--axis", or "NAME" for a positional argument
  std::string value;  ///< its name in the help; empty for a flag
  std::string help;
  std::function<void(const std::string&)> take;  ///< may throw `usage_error`
  bool repeats = false;
  bool required = false;
  std::string group = "Options";

  /// For an option whose value may be left out: what stands for it then, and whether the next word
  /// is meant as its value. One that follows "=" always is.
  std::string implied_value{};
  std::function<bool(const std::string&)> takes_word{};

  bool positional() const { return !names.starts_with('-'); }
};

using option_list = std::vector<option>;

struct subcommand {
  std::string name;
  std::string summary;
  std::vector<option_list> options;
  std::string examples;
  std::function<int()> run;  ///< returns the exit status

  /// Takes the words after "--", if they are meant for another program.
  std::function<void(const std::string&)> pass_on{};
};

/// Parses a command line. Returns the subcommand to run, or null after --help or --version.
const subcommand* parse(const std::vector<subcommand>& subcommands, std::vector<std::string> words);

subcommand list_command();
subcommand build_command();
subcommand run_command();
subcommand check_command();
subcommand exec_command();
subcommand tune_command();
subcommand compare_command();
subcommand model_command();
subcommand calibrate_command();
subcommand predict_command();
subcommand explain_command();
subcommand report_command();
subcommand new_command();
subcommand submit_command();
subcommand merge_command();

/// `all` is read when it runs.
subcommand completion_command(const std::vector<subcommand>& all);

// Ways for an option to take its value.
inline auto into(std::string& text) {
  return [&text](const std::string& value) { text = value; };
}
inline auto into(std::vector<std::string>& texts) {
  return [&texts](const std::string& value) { texts.push_back(value); };
}
inline auto into(bool& flag) {
  return [&flag](const std::string& /*value*/) { flag = true; };
}

}  // namespace cuvette::detail::cli
