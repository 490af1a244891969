#include <set>

#include "base/text.hpp"
#include "cli/options.hpp"

namespace cuvette::detail::cli {
namespace {

constexpr const char* function = R"script(_cuvette() {
  local word=${COMP_WORDS[COMP_CWORD]} candidates=() names=false candidate
  case $((COMP_CWORD > 1)):${COMP_WORDS[1]} in
@SUBCOMMANDS@  esac
  if [[ $word != -* ]] && ((COMP_CWORD > 1)); then
    candidates=()
    case ${COMP_WORDS[COMP_CWORD - 1]} in
@VALUES@      *) $names && while IFS= read -r candidate; do candidates+=("$candidate"); done \
        < <("${COMP_WORDS[0]}" list --names 2>/dev/null) ;;
    esac
  fi
  COMPREPLY=()
  for candidate in "${candidates[@]}"; do
    [[ $candidate != "$word"* ]] || COMPREPLY+=("$(printf %q "$candidate")")
  done
}
complete -o default -F _cuvette cuvette
)script";

std::string script(const std::vector<subcommand>& all) {
  std::string names;
  std::string branches;
  std::set<std::string> values;
  for (const subcommand& each : all) {
    std::string flags = "--help --verbose --quiet";
    bool takes_experiments = false;
    for (const option_list& options : each.options) {
      for (const option& what : options) {
        takes_experiments |= what.names == "NAME" && what.repeats;
        if (what.positional()) continue;
        flags += ' ' + base::replace_all(what.names, ",", " ");
        if (what.value.empty() || !what.implied_value.empty()) continue;
        const bool lists_choices =
            what.value.front() >= 'a' && what.value.find('|') != std::string::npos;
        values.insert(fmt::format("      {}) candidates=({}) ;;\n",
                                  base::replace_all(what.names, ",", " | "),
                                  lists_choices ? base::replace_all(what.value, "|", " ") : ""));
      }
    }
    names += each.name + ' ';
    branches += fmt::format("    1:{}) candidates=({}){} ;;\n", each.name, flags,
                            takes_experiments ? " names=true" : "");
  }
  branches += fmt::format("    0:*) candidates=({}--help --version) ;;\n", names);
  return base::replace_all(base::replace_all(function, "@SUBCOMMANDS@", branches), "@VALUES@",
                           base::join({values.begin(), values.end()}, ""));
}

}  // namespace

subcommand completion_command(const std::vector<subcommand>& all) {
  const auto zsh = std::make_shared<bool>(false);
  return {"completion",
          "Print the shell's completion script, which knows the experiments' names",
          {{{"SHELL", "", "bash (the default) or zsh",
             [zsh](const std::string& shell) { *zsh = choice(shell, {"bash", "zsh"}) == 1; }}}},
          "source <(cuvette completion bash)",
          [&all, zsh] {
            print((*zsh ? "autoload -U +X bashcompinit && bashcompinit\n" : "") + script(all));
            return 0;
          }};
}

}  // namespace cuvette::detail::cli
