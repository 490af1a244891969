#include "ptx/sass/compiled_kernel.hpp"

#include <cmath>
#include <cstring>
#include <set>

#include "base/text.hpp"
#include "ptx/sass/products.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx::sass {
namespace {

using results::machine_instruction;
using results::machine_operation;

/// Of two statements on one line, as inline PTX has them.
bool tells_more(std::string_view opcode, std::string_view other) {
  const auto is_minor = [](std::string_view each) {
    return each.empty() || each.starts_with("mov") || each.starts_with("setp") ||
           each.starts_with("cvt") || each.starts_with("selp");
  };
  return other.empty() || (is_minor(other) && !is_minor(opcode)) ||
         (is_product(opcode) && !is_product(other));
}

}  // namespace

compiled_kernel::compiled_kernel(const program& source, const device_code& file)
    : source_(source), file_(file) {
  const std::string& text = source.file().text;
  for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1))
    line_starts_.push_back(at + 1);
  if (file.cubin.empty() || !can_decode(file.architecture)) return;
  const kernel_code found = find_code(file.cubin, source.kernel().name);
  if (found.ptx_lines.empty()) return;
  code_ = decode(found.bytes, file.architecture);
  for (std::size_t i = 0; i < code_.size(); ++i) {
    machine_instruction& in = code_[i].timing;
    in.statement = statement_at(found.ptx_lines[i]);
    simt::site_facts& facts = lines_[in.statement].facts;
    facts.is_gathered |= in.mnemonic.starts_with("VOTE");
    facts.loads_matrix |= in.mnemonic == "LDSM" || in.mnemonic == "MOVM";
    if (!in.moves_data()) continue;
    facts.counts_lanes |= code_[i].counts_lanes;
    lines_[in.statement].moves_data = true;
    if (in.operation == machine_operation::load || in.operation == machine_operation::store)
      facts.issued_size = std::max<std::size_t>(facts.issued_size, in.bytes);
  }
}

u32 compiled_kernel::line_number(std::string_view opcode) const {
  const auto offset = static_cast<std::size_t>(opcode.data() - source_.file().text.data());
  return static_cast<u32>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

int compiled_kernel::statement_at(u32 line) {
  const auto [entry, is_new] = statements_.try_emplace(line, lines_.size());
  if (is_new) lines_.push_back({.number = line, .facts = {.statement = entry->second}});
  return entry->second;
}

simt::site_facts compiled_kernel::facts_of(simt::code_site site) {
  const std::string_view opcode = source_.opcode_at(site);
  const int statement = statement_at(line_number(opcode));
  simt::site_facts facts{.statement = statement, .is_merged = !code_.empty()};
  // A statement may span lines.
  const std::string_view rest(opcode.begin(), std::string_view(source_.file().text).end());
  const u32 last = line_number(rest.substr(rest.find(';')));
  for (u32 number = line_number(opcode); number <= last; ++number) {
    const line_of_ptx& line = lines_[statement_at(number)];
    if (line.moves_data) facts = line.facts;
  }
  facts.statement = statement;
  // Where all lanes have one address, `ptxas` lets them vote, and one of them go.
  facts.is_gathered &= opcode.starts_with("atom") || opcode.starts_with("red");
  facts.is_on_integers =
      opcode.find(".f") == std::string_view::npos && opcode.find(".bf") == std::string_view::npos;
  for (const char* hint : {".cg", ".cv", "L1::no_allocate"})
    facts.bypasses_l1 |= opcode.find(hint) != std::string_view::npos;
  return facts;
}

void compiled_kernel::gather_runs(std::span<const simt::site_runs> runs) {
  for (const call_path& path : source_.paths()) {
    for (const auto& [first, opcode] : path.code->origins) {
      const u32 number = line_number(opcode);
      line_of_ptx& line = lines_[statement_at(number)];
      const simt::code_site site = path.first_site + first;
      if (tells_more(opcode, line.opcode))
        line = {number, opcode, site, {}, line.facts, line.moves_data};
      if (line.opcode.data() != opcode.data() || site >= runs.size()) continue;
      line.runs.all += runs[site].all;
      line.runs.lanes += runs[site].lanes;
      line.runs.longest += runs[site].longest;
    }
  }
  // An instruction may name a later line of its statement, or the function's first line.
  std::set<u32> starts;
  for (const line_of_ptx& line : lines_) {
    if (!line.opcode.empty()) starts.insert(line.number);
  }
  for (instruction& in : code_) {
    const auto after = starts.upper_bound(lines_[in.timing.statement].number);
    in.timing.statement = statement_at(*(after == starts.begin() ? after : std::prev(after)));
  }
  std::vector<int> in_order;
  in_order.reserve(starts.size());
  for (const u32 number : starts) in_order.push_back(statement_at(number));
  tie_to_products(code_, statements_with(&simt::site_runs::all), in_order);
}

std::vector<statement_runs> compiled_kernel::statements_with(
    double simt::site_runs::* member) const {
  std::vector<statement_runs> statements;
  statements.reserve(lines_.size());
  for (const line_of_ptx& line : lines_) statements.push_back({line.opcode, line.runs.*member});
  return statements;
}

void compiled_kernel::add_code(results::launch_trace& launch) {
  const std::vector<basic_block> blocks = find_blocks(code_);
  const auto weights = [&](double simt::site_runs::* member, double warps) {
    return weigh(code_, blocks, statements_with(member), warps * launch.sampled_blocks);
  };
  const std::vector<double> all = weights(&simt::site_runs::all, std::ceil(launch.threads / 32));
  const std::vector<double> longest = weights(&simt::site_runs::longest, 1);
  std::vector<int> starts;
  std::vector<double> products(lines_.size());
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    starts.push_back(static_cast<int>(launch.code.size()));
    if (all[b] == 0) continue;
    for (std::size_t i = blocks[b].first; i < blocks[b].end; ++i) {
      machine_instruction& in = launch.code.emplace_back(code_[i].timing);
      const simt::site_runs& origin = lines_[in.statement].runs;
      in.runs = all[b] * launch.blocks / launch.sampled_blocks;
      in.longest_runs = longest[b] / launch.sampled_blocks;
      in.lanes = origin.all > 0 ? origin.lanes / origin.all : simt::warp_size;
      if (in.multiplies_matrices()) products[in.statement] += in.runs;
    }
    if (const auto head = blocks[b].loops_to) launch.code.back().loop_start = starts[*head];
  }
  for (machine_instruction& in : launch.code) {
    const results::statement_trace& origin = launch.statements[in.statement];
    if (in.multiplies_matrices())
      in.multiply_adds = multiply_adds(origin.opcode) * origin.runs / products[in.statement];
  }
}

void compiled_kernel::scale_merged_accesses(results::launch_trace& launch) const {
  std::vector<double> issued(lines_.size());
  for (const machine_instruction& in : launch.code) {
    if (in.moves_data()) issued[in.statement] += in.runs;
  }
  std::vector<double> asked(lines_.size());
  for (const results::access_trace& access : launch.accesses)
    asked[access.statement] += access.total.requests;
  for (results::access_trace& access : launch.accesses) {
    const line_of_ptx& line = lines_[access.statement];
    results::traffic& total = access.total;
    if (access.is_bulk) continue;
    // The turns of a loop may have been merged with each other, and so may the parts of a matrix.
    if (line.facts.issued_size > 0 &&
        (line.opcode.starts_with("wmma") || access.space == results::access_space::shared)) {
      total.scale_requests(std::min(issued[access.statement] / asked[access.statement], 1.0));
    }
    if (line.opcode.starts_with("ldmatrix") || line.opcode.starts_with("stmatrix"))
      total.l1_cycles = total.wavefronts;  // their idle lanes take no time
  }
  std::erase_if(launch.accesses, [](const auto& each) { return each.total.requests == 0; });
}

void compiled_kernel::add_spills(results::launch_trace& launch) const {
  std::vector<bool> is_traced(lines_.size());
  for (const results::access_trace& access : launch.accesses) {
    if (access.space == results::access_space::local) is_traced[access.statement] = true;
  }
  for (const machine_instruction& in : launch.code) {
    const bool loads = in.operation == machine_operation::local_load;
    if (is_traced[in.statement] || (!loads && in.operation != machine_operation::local_store))
      continue;
    const double lines = in.runs * std::max(in.bytes / 4, 1);
    launch.accesses.push_back(
        {.statement = in.statement,
         .space = results::access_space::local,
         .kind = loads ? results::access_kind::read : results::access_kind::write,
         .total = {.requests = in.runs,
                   .request_bytes = in.runs * in.lanes * in.bytes,
                   .request_sectors = 4 * lines,
                   .request_lines = lines,
                   .l1_cycles = lines}});
  }
}

void compiled_kernel::describe(results::launch_trace& launch, std::span<const simt::site_runs> runs,
                               bool with_listings) {
  launch.symbol = source_.kernel().name;
  launch.kernel = simt::function_name(launch.symbol);
  gather_runs(runs);
  const std::string_view text = source_.file().text;
  for (const line_of_ptx& line : lines_) {
    results::statement_trace& made = launch.statements.emplace_back();
    if (line.opcode.empty()) continue;
    const simt::source_place place = source_.source_line(line.site, source_.is_librarys_kernel());
    made = {place.file, place.line, line.number, std::string(line.opcode)};
    made.runs = line.runs.all * launch.blocks / launch.sampled_blocks;
    if (!with_listings) continue;
    const std::string_view rest = text.substr(line_starts_[line.number - 1]);
    made.text =
        base::replace_all(std::string(base::trim(rest.substr(0, rest.find('\n')))), "\t", "");
  }
  if (code_.empty()) return;
  add_code(launch);
  scale_merged_accesses(launch);
  add_spills(launch);
  if (!with_listings) return;
  launch.cubin.resize(ceil_div(file_.cubin.size(), sizeof(u32)));
  std::memcpy(launch.cubin.data(), file_.cubin.data(), file_.cubin.size());
}

}  // namespace cuvette::detail::ptx::sass
