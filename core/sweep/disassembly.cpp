#include "sweep/disassembly.hpp"

#include <unistd.h>

#include <charconv>
#include <filesystem>

#include "base/process.hpp"
#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "sweep/programs.hpp"

namespace cuvette::detail::sweep {
namespace {

std::string find_nvdisasm() {
  if (const auto found = base::find_program("nvdisasm")) return *found;
  const base::captured tools =
      base::capture({.words = {support_folder() + "/find-toolchain", "gpu"}});
  constexpr std::string_view key = "nvcc=";
  for (const std::string& line : base::split(tools.output, '\n')) {
    if (!line.starts_with(key)) continue;
    const std::string nvcc = line.substr(key.size());
    for (const std::string& place : {nvcc, base::resolve_links(nvcc)}) {
      std::string beside = std::filesystem::path(place).replace_filename("nvdisasm");
      if (access(beside.c_str(), X_OK) == 0) return beside;
    }
  }
  return "";
}

/// Of a line such as "/*0040*/  @P0 EXIT ;".
std::optional<std::pair<std::int64_t, std::string>> instruction_in(std::string_view line) {
  const std::size_t end = line.find("*/");
  if (!line.starts_with("/*") || end == std::string_view::npos || end < 2) return std::nullopt;
  std::int64_t offset = 0;
  const char* last = line.data() + end;
  if (std::from_chars(line.data() + 2, last, offset, 16).ptr != last) return std::nullopt;
  line.remove_prefix(end + 2);
  return {{offset, std::string(base::trim(line.substr(0, line.find(';'))))}};
}

/// A label is used as in "BRA `(.L_x_1)".
void resolve_label(std::string& text, const std::map<std::string, std::int64_t>& labels) {
  const std::size_t start = text.find("`(");
  const std::size_t end = text.find(')', start);
  if (end == std::string::npos) return;
  const auto found = labels.find(text.substr(start + 2, end - start - 2));
  if (found != labels.end())
    text.replace(start, end + 1 - start, fmt::format("{:#06x}", found->second));
}

}  // namespace

disassembly parse_disassembly(std::string_view text) {
  constexpr std::string_view section = ".text.";
  disassembly functions;
  std::map<std::string, std::int64_t> labels;
  std::vector<std::string> open_labels;  // these belong to the next instruction
  std::string symbol;
  for (const std::string& whole : base::split(text, '\n')) {
    const std::string_view line = base::trim(whole);
    if (line.starts_with(section) && line.ends_with(':')) {
      symbol = line.substr(section.size(), line.size() - section.size() - 1);
      open_labels.clear();
    } else if (line.starts_with(".L") && line.ends_with(':')) {
      open_labels.emplace_back(line.substr(0, line.size() - 1));
    } else if (const auto instruction = instruction_in(line)) {
      for (const std::string& label : std::exchange(open_labels, {}))
        labels[label] = instruction->first;
      functions[symbol].insert(*instruction);
    }
  }
  for (auto& [name, code] : functions) {
    for (auto& [offset, instruction] : code) resolve_label(instruction, labels);
  }
  return functions;
}

disassembly disassembler::run_on(const std::string& cubin) {
  if (!program_) program_ = find_nvdisasm();
  if (program_->empty()) {
    obstacle_ = "nvdisasm gives their operands, but is neither on PATH nor beside nvcc";
    return {};
  }
  try {
    const base::scratch_folder folder;
    const std::string file = folder.file("kernels.cubin");
    base::write_file(file, cubin);
    const auto [status, output] = base::capture({.words = {*program_, "--print-code", file}});
    if (status == 0) return parse_disassembly(output);
    obstacle_ = fmt::format("'{}' failed with status {}", *program_, status);
  } catch (const error& cause) {
    obstacle_ = cause.what();
  }
  return {};
}

void disassembler::add_operands(model::explained_launch& launch) {
  if (launch.cubin.empty()) return;
  const auto [entry, is_new] = known_.try_emplace(launch.cubin);
  if (is_new) entry->second = run_on(launch.cubin);
  const std::map<std::int64_t, std::string>& code = entry->second[launch.symbol];
  if (code.empty() && obstacle_.empty())
    obstacle_ = fmt::format("nvdisasm lists no function '{}'", launch.symbol);
  for (model::explained_line& line : launch.lines) {
    for (model::listed_instruction& each : line.sass) {
      if (const auto found = code.find(each.place); found != code.end()) each.text = found->second;
    }
  }
}

}  // namespace cuvette::detail::sweep
