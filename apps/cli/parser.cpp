#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cuvette/error.hpp>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "cli/output.hpp"
#include "config.hpp"

namespace cuvette::detail::cli {
namespace {

void add(CLI::App& parser, const option& what) {
  const auto take_all = [&what](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) {
        if (value.empty()) throw usage_error("the value is empty");
        what.take(value);
      }
    } catch (const usage_error& cause) {
      throw usage_error(
          fmt::format("{}: {}", what.names.substr(what.names.rfind(',') + 1), cause.what()));
    }
    return true;
  };
  if (what.value.empty() && !what.positional()) {
    parser.add_flag_callback(what.names, [&what] { what.take(""); }, what.help)->group(what.group);
    return;
  }
  // Not as a vector, for which CLI11 would split "[1,2]" itself.
  CLI::Option* added = parser.add_option(what.names, take_all, what.help);
  added->type_name(what.value)->required(what.required)->group(what.group);
  if (what.repeats) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (what.repeats && what.positional()) added->expected(1, -1)->allow_extra_args();
}

/// CLI11 would take any word for an optional value, even the name of an experiment.
void spell_out_implied_values(const subcommand& chosen, std::vector<std::string>& words) {
  for (const option_list& options : chosen.options) {
    for (const option& what : options) {
      if (what.implied_value.empty()) continue;
      for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
        const auto next = word + 1;
        if (*word == what.names && (next == words.end() || !what.takes_word(*next)))
          *word += '=' + what.implied_value;
      }
    }
  }
}

[[noreturn]] void refuse(const std::vector<subcommand>& subcommands, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(subcommands.size());
  for (const subcommand& each : subcommands) names.push_back(each.name);
  const std::string hint = base::suggestion(word, names);
  throw usage_error(fmt::format("no subcommand named '{}'{}", word,
                                hint.empty() ? "; 'cuvette --help' shows them all" : hint));
}

}  // namespace

const subcommand* parse(const std::vector<subcommand>& subcommands,
                        std::vector<std::string> words) {
  CLI::App app("Cuvette verifies, times and explains CUDA kernels, with or without a GPU.",
               "cuvette");
  app.set_version_flag("--version", fmt::format("cuvette {}", sweep::config::version));
  app.require_subcommand(1);
  for (const subcommand& each : subcommands) {
    CLI::App& parser = *app.add_subcommand(each.name, each.summary);
    for (const option_list& options : each.options) {
      for (const option& what : options) add(parser, what);
    }
    parser.add_flag_callback("-v,--verbose", log::show_details,
                             "Log each case as it ends, and show its launch");
    parser.add_flag_callback("-q,--quiet", log::show_errors_only, "Log errors alone");
    parser.footer("Examples:\n  " + base::replace_all(each.examples, "\n", "\n  "));
  }
  app.footer(
      "Start with 'cuvette list' and 'cuvette run NAME'; each subcommand has its own --help.\n"
      "Exit status: 0 all is well; 1 a case failed, or a regression; 2 bad usage or a bad file.");
  if (words.empty()) {
    print(app.help(), true);
    throw usage_error("name a subcommand");
  }

  const auto chosen = std::ranges::find(subcommands, words.front(), &subcommand::name);
  if (chosen == subcommands.end() && !words.front().starts_with('-'))
    refuse(subcommands, words.front());
  if (const auto dashes = std::ranges::find(words, "--");
      chosen != subcommands.end() && chosen->pass_on && dashes != words.end()) {
    std::for_each(dashes + 1, words.end(), chosen->pass_on);
    words.erase(dashes, words.end());
  }
  if (chosen != subcommands.end()) spell_out_implied_values(*chosen, words);
  std::ranges::reverse(words);  // as CLI11 wants them
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& cause) {
    throw usage_error(fmt::format("{}; see --help", cause.what()));
  }
  return &*std::ranges::find(subcommands, app.get_subcommands().at(0)->get_name(),
                             &subcommand::name);
}

}  // namespace cuvette::detail::cli
