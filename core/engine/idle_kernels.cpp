#include "engine/idle_kernels.hpp"

#include <algorithm>

#include "base/program_symbols.hpp"
#include "base/text.hpp"

namespace cuvette::detail::engine {
namespace {

/// A symbol with the template arguments <E, V>.
struct variant_symbol {
  std::string arguments;  ///< as the demangler spells them
  std::string experiment;
  std::string variant;
  std::uintptr_t address;
};

/// The two names lose their scopes and their own arguments, which compilers spell differently.
variant_symbol parse(const base::program_symbol& symbol) {
  const std::string text = base::demangled(symbol.name);
  variant_symbol found{"", "", "", symbol.address};
  std::string* name = &found.experiment;
  int depth = 0;
  for (const char c : std::string_view(text).substr(std::min(text.find('<'), text.size()))) {
    if (c == '>' && --depth == 0) break;
    found.arguments += c;
    if (c == '<') ++depth;
    if (depth != 1 || c == '<' || c == '>' || c == ' ') continue;
    if (c == ',') {
      name = &found.variant;
    } else if (c == ':') {
      name->clear();
    } else {
      *name += c;
    }
  }
  return found;
}

struct kernel_symbols {
  std::vector<variant_symbol> kernels;
  std::vector<variant_symbol> borrowers;
};

const kernel_symbols& program_kernels() {
  static const kernel_symbols all = [] {
    kernel_symbols found;
    base::visit_program_symbols([&](const base::program_symbol& symbol) {
      if (symbol.name.find('.') != std::string_view::npos) return;  // a part split off a function
      if (symbol.name.starts_with("_Z1fI")) found.kernels.push_back(parse(symbol));
      if (symbol.name.find("15borrowed_kernelI") != std::string_view::npos)
        found.borrowers.push_back(parse(symbol));
    });
    return found;
  }();
  return all;
}

std::string plain_name(const char* signature) {
  const std::string name = type_name(signature);
  return name.substr(0, name.find('<'));
}

std::uintptr_t address_of(const variant_entry& variant) {
  return reinterpret_cast<std::uintptr_t>(variant.kernel.function);
}

bool borrows_kernel(const typed_description& typed, const variant_entry& variant) {
  if (!variant.needs_own_kernel || variant.kernel.function == nullptr) return false;
  if (!typed.type.empty()) return true;  // with element types, `f` plays no part
  const auto& [kernels, borrowers] = program_kernels();
  const auto own = std::ranges::find(kernels, address_of(variant), &variant_symbol::address);
  return own != kernels.end() &&
         std::ranges::count(borrowers, own->arguments, &variant_symbol::arguments) > 0;
}

/// Tags whose `f` was compiled, and that no variant launches.
std::vector<std::string> unlisted_tags(const description& experiment,
                                       const typed_description& typed) {
  const std::string name = plain_name(experiment.entry.signature);
  std::vector<std::string> tags;
  for (const variant_symbol& kernel : program_kernels().kernels) {
    const auto is_its_variant = [&](const variant_entry& each) {
      return address_of(each) == kernel.address || plain_name(each.signature) == kernel.variant;
    };
    if (kernel.experiment == name && std::ranges::none_of(typed.variants, is_its_variant))
      tags.push_back(kernel.variant);
  }
  return tags;
}

}  // namespace

void warn_of_idle_kernels(const description& experiment, const results::axis_values& params,
                          case_list& cases) {
  const typed_description& typed = experiment.typed_for(params);
  const index_list open = cases.open();
  for (const std::size_t index : open) {
    results::case_record& record = cases[index].record;
    if (!borrows_kernel(typed, typed.variants.at(cases[index].variant))) continue;
    record.warnings.push_back({fmt::format(
        "'{}' runs the baseline's kernel, since it has no 'kernel' or 'run' of its own",
        record.id.variant)});
  }
  for (const std::string& tag : unlisted_tags(experiment, typed)) {
    cases[open.at(0)].record.warnings.push_back(
        {fmt::format("f<{}, {}> is never run as a variant; list '{}' in 'using variants'",
                     plain_name(experiment.entry.signature), tag, tag)});
  }
}

}  // namespace cuvette::detail::engine
