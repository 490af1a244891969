#include "ptx/code/program.hpp"

#include <cuvette/geometry.hpp>

#include <algorithm>
#include <set>

#include "ptx/code/builder.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx {
namespace {

std::size_t aligned_up(std::size_t offset, std::size_t alignment) {
  return ceil_div(offset, alignment) * alignment;
}

}  // namespace

std::vector<std::size_t> parameter_offsets(const function& kernel) {
  std::vector<std::size_t> offsets;
  std::size_t end = 0;
  for (const variable& each : kernel.parameters)
    end = offsets.emplace_back(aligned_up(end, each.alignment)) + each.size;
  offsets.push_back(end);
  return offsets;
}

program::program(const module& file, const function& kernel, const instruction_set& meanings,
                 symbol_table symbols, u64 parameters, program_options options)
    : file_(file),
      kernel_(kernel),
      meanings_(meanings),
      symbols_(std::move(symbols)),
      options_(options),
      is_librarys_kernel_(simt::is_library_function(kernel.name)) {
  for (const variable& each : file.variables) variables_[each.name] = &each;
  const std::vector<std::size_t> offsets = parameter_offsets(kernel);
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
    addresses_[kernel.parameters[i].name] = parameters + offsets[i];
  lay_out_shared_memory();
}

const function_body& program::body_of(const function& source) {
  const auto known = bodies_.find(&source);
  return known != bodies_.end() ? known->second : bodies_[&source] = read_body(file_, source);
}

std::vector<const variable*> program::reachable_shared_variables() {
  std::vector<const variable*> found;
  std::set<std::string_view> seen{kernel_.name};
  std::vector<const function*> pending{&kernel_};
  const auto reach = [&](const function& next) {
    if (next.body != 0 && !next.is_kernel && seen.insert(next.name).second)
      pending.push_back(&next);
  };
  const auto mention = [&](const operand& each) {
    if (each.kind != operand_kind::symbol || each.name.starts_with('%')) return;
    if (const auto callee = file_.functions.find(each.name); callee != file_.functions.end()) {
      reach(callee->second);
    } else if (space_of(each.name) == state_space::shared && seen.insert(each.name).second) {
      found.push_back(variables_.at(each.name));
    }
  };
  while (!pending.empty()) {
    const function_body& body = body_of(*pending.back());
    pending.pop_back();
    for (const variable& each : body.variables) {
      if (each.space == state_space::shared) found.push_back(&each);
    }
    for (const statement& each : body.statements) {
      for (const operand& one : each.operands) {
        mention(one);
        std::ranges::for_each(one.parts, mention);
        // A call through a pointer may reach any function.
        if (one.kind != operand_kind::reg || !each.opcode.starts_with("call")) continue;
        for (const auto& [name, callee] : file_.functions) reach(callee);
      }
    }
  }
  std::ranges::sort(found, {}, [](const variable* each) { return each->name.data(); });
  return found;
}

// Arrays lie in the order of their declarations, as on a GPU, and are as ill aligned as there. Gaps
// between them catch overruns, as far as the 18 bits of a shared address allow.
void program::lay_out_shared_memory() {
  constexpr std::size_t unit = 1024;
  std::vector<const variable*> arrays = reachable_shared_variables();
  const auto dynamic =
      std::ranges::stable_partition(arrays, [](auto* each) { return !each->is_extern; });
  const std::size_t count = dynamic.begin() - arrays.begin();
  const std::size_t gap = std::max(unit, (dynamic.empty() ? 192 : 24) / (count + 1) * unit);
  // The system keeps the first KiB, in which cooperative groups work.
  shared_.push_back({0, unit, simt::region_kind::static_shared, "(reserved)"});
  std::size_t packed = 0;
  for (const variable* each : std::span(arrays).first(count)) {
    packed = aligned_up(packed, each->alignment);
    const u64 address = addresses_[each->name] = unit + shared_.size() * gap + packed;
    shared_.push_back({address, each->size, simt::region_kind::static_shared,
                       source_name(each->name), each->element_size});
    packed += each->size;
  }
  static_shared_bytes_ = packed;
  packed = aligned_up(packed, 16);
  for (const variable* each : dynamic) packed = aligned_up(packed, each->alignment);
  const u64 address = unit + shared_.size() * gap + packed;
  for (const variable* each : dynamic) addresses_[each->name] = address;
  shared_.push_back({address, 0, simt::region_kind::dynamic_shared,
                     dynamic.size() == 1 ? source_name(dynamic[0]->name) : "(dynamic)"});
}

std::optional<u64> program::address_of(std::string_view name) const {
  const auto found = addresses_.find(name);
  if (found != addresses_.end()) return found->second;
  return name.starts_with('%') ? std::nullopt : symbols_(name);
}

std::optional<state_space> program::space_of(std::string_view name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() ? std::optional(found->second->space) : std::nullopt;
}

call_path& program::add_path(const function& target, call_path* parent, u32 call) {
  auto known = routines_.find(&target);
  if (known == routines_.end()) {
    known = routines_.emplace(&target, builder(*this, target, body_of(target)).build()).first;
    bodies_.erase(&target);
  }
  const simt::code_site first = sites_;
  sites_ += static_cast<simt::code_site>(known->second.code.size());
  return paths_.emplace_back(call_path{&known->second, first, parent, call});
}

call_path& program::entry() {
  return paths_.empty() ? add_path(kernel_, nullptr, 0) : paths_.front();
}

call_path& program::callee(call_path& caller, u32 call, const function& target) {
  call_path*& known = caller.callees[{call, &target}];
  // A recursion keeps to the path of its first turn.
  for (call_path* outer = &caller; known == nullptr && outer != nullptr; outer = outer->parent) {
    if (outer->code->source == &target) known = outer;
  }
  if (known == nullptr) known = &add_path(target, &caller, call);
  return *known;
}

std::vector<std::pair<const call_path*, u32>> program::stack_of(simt::code_site site) const {
  const call_path* path = &std::ranges::upper_bound(paths_, site, {}, &call_path::first_site)[-1];
  std::vector<std::pair<const call_path*, u32>> stack{{path, site - path->first_site}};
  for (; path->parent != nullptr; path = path->parent) stack.emplace_back(path->parent, path->call);
  return stack;
}

std::vector<source_position> program::positions_of(simt::code_site site) const {
  std::vector<source_position> chain;
  for (const auto& [path, at] : stack_of(site)) {
    const routine& code = *path->code;
    for (u32 index = code.code[at].position; index != source_position::none;
         index = chain.back().parent)
      chain.push_back(code.positions[index]);
  }
  return chain;
}

std::string_view program::opcode_at(simt::code_site site) const {
  const auto [path, at] = stack_of(site).front();
  const auto& origins = path->code->origins;
  return std::ranges::upper_bound(origins, at, {}, [](auto& each) { return each.first; })[-1]
      .second;
}

bool program::is_library(const source_position& position) const {
  const auto [entry, is_new] = is_library_.try_emplace(position.file);
  const auto named = file_.files.find(position.file);
  if (is_new) entry->second = named != file_.files.end() && simt::is_library_header(named->second);
  return entry->second;
}

simt::source_place program::source_line(simt::code_site site, bool any) const {
  const auto [path, at] = stack_of(site).front();
  const bool names_callers = path->code->code[at].is_usually_wrapped && !any;
  simt::source_place place;
  for (const source_position& each : positions_of(site)) {
    const auto named = file_.files.find(each.file);
    if (each.line == 0 || named == file_.files.end() || (!any && is_library(each))) continue;
    (place.line == 0 ? place : place.callers.emplace_back()) =
        simt::source_place::in(named->second, each.line);
    if (!names_callers) break;
  }
  // In a deep stack of wrappers, the outer ones are those that tell.
  constexpr std::ptrdiff_t most_callers = 3;
  place.callers.erase(place.callers.begin(),
                      place.callers.end() - std::min(most_callers, std::ssize(place.callers)));
  return place;
}

bool program::comes_after(simt::code_site site, simt::code_site other) const {
  const std::vector<source_position> mine = positions_of(site);
  const std::vector<source_position> theirs = positions_of(other);
  for (auto a = mine.rbegin(), b = theirs.rbegin(); a != mine.rend() && b != theirs.rend();
       ++a, ++b) {
    if (a->is_vague || b->is_vague || a->file != b->file) break;
    if (a->line != b->line) return a->line > b->line;
  }
  if (!options_.unoptimized) return false;
  // Within a line, only unoptimized code keeps the order.
  const auto a = stack_of(site);
  const auto b = stack_of(other);
  return std::lexicographical_compare(b.rbegin(), b.rend(), a.rbegin(), a.rend(),
                                      [](auto x, auto y) { return x.second < y.second; });
}

}  // namespace cuvette::detail::ptx
