#include "report/explain/counter_gaps.hpp"

#include <cmath>

#include "base/units.hpp"
#include "report/margins.hpp"
#include "results/metric.hpp"

namespace cuvette::detail::report {
namespace {

struct compared_counter {
  const char* title;
  const char* name;
  bool in_bytes = false;

  std::string text(double value) const {
    return in_bytes ? base::format_bytes(std::round(value)) : base::format_amount(value);
  }
};

constexpr compared_counter compared_counters[] = {
    {"instructions", results::metric::instructions},
    {"load requests", results::metric::load_requests},
    {"load sectors", results::metric::load_sectors},
    {"store requests", results::metric::store_requests},
    {"store sectors", results::metric::store_sectors},
    {"atomic requests", results::metric::atom_requests},
    {"atomic sectors", results::metric::atom_sectors},
    {"reduction requests", results::metric::red_requests},
    {"reduction sectors", results::metric::red_sectors},
    {"shared load wavefronts", results::metric::shared_loads},
    {"shared store wavefronts", results::metric::shared_stores},
    {"shared atomic wavefronts", results::metric::shared_atomics},
    {"DRAM read", results::metric::dram_read, true},
    {"DRAM written", results::metric::dram_written, true}};

table_cell gap_cell(double emulated, double measured) {
  const double factor = std::max(emulated, measured) / std::min(emulated, measured);
  if (factor < 1.001 || !std::isfinite(factor)) return {};
  return {change_text(measured / emulated), factor > 1.2 ? tone::caution : tone::plain};
}

}  // namespace

table counter_gaps(const results::counter_values& emulated,
                   const results::counter_values& measured) {
  table gaps{{{"counter"}, {"emulated", align::right}, {"measured", align::right}, {""}}};
  for (const compared_counter& each : compared_counters) {
    const auto guess = emulated.find(each.name);
    const auto truth = measured.find(each.name);
    if (guess == emulated.end() || truth == measured.end()) continue;
    if (guess->second == 0 && truth->second == 0) continue;
    gaps.rows.push_back({each.title, each.text(guess->second), each.text(truth->second),
                         gap_cell(guess->second, truth->second)});
  }
  return gaps;
}

}  // namespace cuvette::detail::report
