#include "results/record.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette {

const char* to_string(status value) {
  constexpr std::array names{"ok",      "unchecked",    "wrong",  "crashed",
                             "timeout", "launch_error", "skipped"};
  return names.at(static_cast<std::size_t>(value));
}

namespace detail {

bool case_record::rankable() const {
  return (state == status::ok || state == status::unchecked) && time_ns && time_ns->median > 0 &&
         !(measured && measured->below_floor);
}

const char* to_string(verdict value) {
  constexpr std::array names{"cannot tell", "faster", "slower"};
  return names.at(static_cast<std::size_t>(value));
}

std::string to_string(const axis_value& value) {
  if (const auto* count = std::get_if<std::int64_t>(&value)) return std::to_string(*count);
  if (const auto* real = std::get_if<double>(&value)) return shortest(*real);
  return std::get<std::string>(value);
}

std::string to_string(const axis_values& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) {
    const auto* count = std::get_if<std::int64_t>(&value);
    parts.push_back(
        fmt::format("{}={}", name, count != nullptr ? format_count(*count) : to_string(value)));
  }
  return join(parts, " ");
}

const axis_value* find_axis(const axis_values& values, std::string_view name) {
  for (const auto& [each, value] : values) {
    if (each == name) return &value;
  }
  return nullptr;
}

axis_values without_axis(axis_values values, std::string_view name) {
  std::erase_if(values, [&](const auto& each) { return each.first == name; });
  return values;
}

std::optional<double> as_number(const axis_value* value) {
  if (const auto* count = std::get_if<std::int64_t>(value)) return static_cast<double>(*count);
  if (const auto* real = std::get_if<double>(value)) return *real;
  return std::nullopt;
}

std::string title(const case_record& record) {
  return fmt::format("{}/{}{}{}", record.experiment, record.variant,
                     record.params.empty() ? "" : " ", to_string(record.params));
}

std::string case_key(const case_record& record) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : record.params) {
    const auto* real = std::get_if<double>(&value);
    const bool whole = real != nullptr && std::fabs(*real) < 0x1p63 && *real == std::floor(*real);
    parts.push_back(
        fmt::format("{}{}{}", name, '\0',
                    whole ? std::to_string(static_cast<std::int64_t>(*real)) : to_string(value)));
  }
  std::ranges::sort(parts);
  parts.insert(parts.begin(), {record.experiment, record.variant});
  return join(parts, std::string_view("\0", 1));
}

void sort_like(std::vector<case_record>& cases, const std::vector<std::string>& keys) {
  std::unordered_map<std::string_view, std::size_t> ranks;
  for (const std::string& key : keys) ranks.emplace(key, ranks.size() + 1);
  std::vector<std::pair<std::size_t, std::size_t>> order;
  for (const case_record& record : cases) {
    const auto found = ranks.find(case_key(record));
    order.emplace_back(found != ranks.end() ? found->second : 0, order.size());
  }
  std::ranges::sort(order);
  std::vector<case_record> sorted;
  sorted.reserve(cases.size());
  for (const auto& [rank, index] : order) sorted.push_back(std::move(cases[index]));
  cases = std::move(sorted);
}

}  // namespace detail
}  // namespace cuvette
