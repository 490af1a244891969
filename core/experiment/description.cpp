#include "experiment/description.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "experiment/scalars.hpp"

namespace cuvette::detail {
namespace {

/// What the one template parameter of a signature stands for.
std::string_view template_argument(std::string_view signature) {
  const std::size_t first = signature.find("= ") + 2;
  return signature.substr(first, signature.rfind(']') - first);
}

/// The last identifier: the member's name in an address, or the enumerator's. An enum value that
/// has no name is printed as a number, and gives an empty string.
std::string value_name(std::string_view signature) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c > 127; };
  std::string_view text = template_argument(signature);
  while (!text.empty() && !in_word(text.back())) text.remove_suffix(1);
  std::size_t first = text.size();
  while (first > 0 && in_word(text[first - 1])) --first;
  text.remove_prefix(first);
  return text.empty() || std::isdigit(text.front()) != 0 ? "" : std::string(text);
}

std::string element_type_name(std::string_view signature) {
  std::string name = type_name(signature);
  const std::pair<const char*, const char*> shorter[] = {{"__half", "half"},
                                                         {"__nv_bfloat16", "bfloat16"},
                                                         {"signed char", "int8"},
                                                         {"unsigned char", "uint8"},
                                                         {"short int", "int16"},
                                                         {"short unsigned int", "uint16"},
                                                         {"unsigned int", "unsigned"},
                                                         {"long int", "int64"},
                                                         {"long long int", "int64"},
                                                         {"long unsigned int", "uint64"},
                                                         {"long long unsigned int", "uint64"}};
  for (const auto& [full, brief] : shorter) {
    if (name == full) return brief;
  }
  return name;
}

std::vector<std::string> names_by_value(const axis_entry& axis) {
  if (axis.type.kind == number_kind::boolean) return {"false", "true"};
  std::vector<std::string> names;
  for (const char* signature : axis.enumerators) names.push_back(value_name(signature));
  return names;
}

void describe_size(cases::axis_info& axis, const size_axis& given, const std::string& experiment) {
  axis.least = 1;
  axis.most = std::numeric_limits<std::int64_t>::max();
  const auto is_size = [&](std::size_t value) {
    return value > 0 && std::in_range<std::int64_t>(value);
  };
  if (!is_size(given.gpu) || !is_size(given.multiple_of) ||
      (given.cpu != 0 && !is_size(given.cpu)) || given.multiple_of > given.gpu) {
    throw usage_error(
        fmt::format("the size_axis '{}' of '{}' needs positive values and a .gpu of at least its "
                    ".multiple_of, as in {{.gpu = 4096, .cpu = 64, .multiple_of = 4}}",
                    axis.name, experiment));
  }
  const std::size_t modest = std::max(256 - 256 % given.multiple_of, given.multiple_of);
  axis.initial = static_cast<std::int64_t>(given.gpu);
  axis.small = static_cast<std::int64_t>(given.cpu != 0 ? given.cpu : std::min(given.gpu, modest));
  axis.multiple_of = static_cast<std::int64_t>(given.multiple_of);
}

void describe_number(cases::axis_info& axis, const axis_entry& entry, const void* initial,
                     const description& of) {
  const std::string text = scalar_text(entry.type, initial);
  const std::vector<std::string> names = names_by_value(entry);
  if (!names.empty()) {
    const auto index = static_cast<std::size_t>(std::stoll(text));
    if (index >= names.size() || names[index].empty()) {
      throw usage_error(fmt::format(
          "the default of axis '{}' of '{}' must be an enumerator with a value from 0 to 31",
          axis.name, of.info.name));
    }
    axis.kind = cases::axis_kind::name;
    axis.initial = names[index];
    axis.choices = names;
    std::erase(axis.choices, "");
  } else if (entry.type.kind == number_kind::real) {
    axis.kind =
        entry.type.size == sizeof(float) ? cases::axis_kind::single : cases::axis_kind::real;
    double shortest = 0;  // 0.1f is then recorded as 0.1
    std::from_chars(text.data(), text.data() + text.size(), shortest);
    axis.initial = shortest;
  } else {
    const bool is_signed = entry.type.kind == number_kind::signed_integer;
    const std::size_t bits = std::min<std::size_t>(8 * entry.type.size - (is_signed ? 1 : 0), 63);
    axis.most = std::numeric_limits<std::int64_t>::max() >> (63 - bits);
    axis.least = is_signed ? -axis.most - 1 : 0;
    std::int64_t value = axis.most;
    std::from_chars(text.data(), text.data() + text.size(), value);
    if (axis.name == results::size_axis) {
      if (of.entry.has_sizes || value == 0) value = std::min(of.entry.sizes.gpu, axis.most);
      axis.small = std::max<std::int64_t>(std::min(value, of.entry.sizes.cpu), 1);
      axis.least = 1;
    }
    axis.initial = value;
  }
}

void require_distinct_names(const cases::experiment_info& info) {
  std::set<std::string> seen;
  for (const cases::variant_info& variant : info.variants) {
    if (!seen.insert(variant.name + ' ' + results::to_string(variant.constants)).second) {
      throw usage_error(fmt::format("'{}' has two variants named '{}'", info.name, variant.name));
    }
    std::set<std::string> axes;
    const auto claim = [&](const std::string& name) {
      if (name == results::blocksize_axis || !axes.insert(name).second) {
        throw usage_error(fmt::format(
            "'{}' cannot have an axis named '{}', since that name is taken", info.name, name));
      }
    };
    for (const cases::axis_info& axis : info.axes) claim(axis.name);
    for (const auto& constant : variant.constants) claim(constant.first);
  }
}

}  // namespace

std::string type_name(std::string_view signature) {
  const std::string_view full = template_argument(signature);
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < full.size(); ++i) {
    if (full[i] == '<') ++depth;
    if (full[i] == '>') --depth;
    if (full[i] == ':' && depth == 0) start = i + 1;
  }
  return base::replace_all(std::string(full.substr(start)), ", ", ",");
}

void set_file(description& to, const char* path) { to.info.file = path; }

void add_experiment(description& to, const experiment_entry& entry) {
  to.entry = entry;
  to.info.name = entry.name != nullptr ? entry.name : type_name(entry.signature);
  to.info.description = entry.description;
}

void add_axis(description& to, const axis_entry& entry) {
  cases::axis_info axis{.name = entry.signature != nullptr ? value_name(entry.signature)
                                                           : results::size_axis};
  const auto* initial = static_cast<const std::byte*>(to.entry.default_params) + entry.offset;
  if (entry.form == axis_form::text) {
    axis.kind = cases::axis_kind::text;
    axis.initial = *reinterpret_cast<const std::string*>(initial);
  } else if (entry.form == axis_form::size) {
    describe_size(axis, *reinterpret_cast<const size_axis*>(initial), to.info.name);
  } else {
    describe_number(axis, entry, initial, to);
  }
  to.axes.push_back(entry);
  to.info.axes.push_back(std::move(axis));
}

void add_hooks(description& to, const hooks_entry& entry) {
  const bool typed = entry.type_signature != nullptr;
  const std::string type = typed ? element_type_name(entry.type_signature) : "";
  if (typed && to.types.empty()) {
    to.info.axes.push_back(
        {.name = results::type_axis, .kind = cases::axis_kind::name, .initial = type});
  }
  if (typed) to.info.axes.back().choices.push_back(type);
  to.info.has_args = entry.arguments != nullptr;
  to.types.push_back({type, entry, {}});
}

void add_variant(description& to, const variant_entry& entry,
                 span<const constant_entry> constants) {
  to.types.back().variants.push_back(entry);
  if (to.types.size() > 1) return;  // every type has the same variants
  cases::variant_info variant{.name = type_name(entry.signature),
                              .constants = {},
                              .gpu_only = entry.gpu_only,
                              .takes_blocksize = !entry.on_host && !entry.fixes_blocksize,
                              .timing_only = entry.timing_only};
  if (!constants.empty()) variant.name.resize(variant.name.find('<'));
  if (entry.name != nullptr) variant.name = entry.name;
  for (const constant_entry& each : constants)
    variant.constants.emplace_back(each.name, each.value);
  to.info.variants.push_back(std::move(variant));
}

bool set_reference_variant(description& to, const char* signature) {
  typed_description& typed = to.types.back();
  const auto found =
      std::ranges::find(typed.variants, std::string_view(signature), &variant_entry::signature);
  if (found != typed.variants.end()) typed.reference_variant = found - typed.variants.begin();
  return typed.reference_variant.has_value();
}

description::description(describe_function describe) {
  describe(*this);
  require_distinct_names(info);
}

const typed_description& description::typed_for(const results::axis_values& params) const {
  if (types.size() == 1) return types.front();
  const results::axis_value* name = results::find_axis(params, results::type_axis);
  const auto found = std::ranges::find(types, name != nullptr ? results::to_string(*name) : "",
                                       &typed_description::type);
  if (found == types.end())
    throw usage_error(fmt::format("'{}' has no such element type", info.name));
  return *found;
}

erased_params description::pack(const results::axis_values& params) const {
  erased_params made(entry.create_params(), entry.destroy_params);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const results::axis_value* value = results::find_axis(params, info.axes[i].name);
    if (value == nullptr) continue;
    std::byte* member = static_cast<std::byte*>(made.get()) + axes[i].offset;
    if (axes[i].form == axis_form::text) {
      *reinterpret_cast<std::string*>(member) = results::to_string(*value);
    } else if (axes[i].form == axis_form::size) {
      reinterpret_cast<size_axis*>(member)->value = std::get<std::int64_t>(*value);
    } else if (axes[i].type.kind == number_kind::real) {
      store_real(axes[i].type, member, results::as_number(value).value_or(0));
    } else if (const auto* name = std::get_if<std::string>(value)) {
      const std::vector<std::string> names = names_by_value(axes[i]);
      store_integer(axes[i].type, member, std::ranges::find(names, *name) - names.begin());
    } else {
      store_integer(axes[i].type, member, std::get<std::int64_t>(*value));
    }
  }
  return made;
}

}  // namespace cuvette::detail
