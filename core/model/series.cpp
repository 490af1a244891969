#include "model/series.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "base/parallel.hpp"
#include "results/statistics.hpp"

namespace cuvette::detail::model {
namespace {

using cases_by_size = std::map<double, const results::case_record*>;

error_summary summarize(const std::vector<double>& errors) {
  if (errors.empty()) return {};
  return {results::median(errors), std::ranges::max(errors), errors.size()};
}

/// None unless every case has this measure of work, and it grows.
std::vector<fit_point> points_by(const cases_by_size& cases, work_unit unit) {
  std::vector<fit_point> points;
  for (const auto& [n, record] : cases) {
    const double work = unit == work_unit::bytes   ? record->bytes
                        : unit == work_unit::flops ? record->flops
                                                   : n;
    if (!(work > 0 && work < 1e30)) return {};
    points.push_back({work, record->time_ns.value_or(results::interval{}).median});
  }
  if (points.back().work <= points.front().work) return {};
  return points;
}

bool are_proportional(const std::vector<fit_point>& a, const std::vector<fit_point>& b) {
  return std::ranges::equal(a, b, [&](const fit_point& x, const fit_point& y) {
    return std::fabs(x.work / y.work * b[0].work / a[0].work - 1) < 1e-3;
  });
}

series_model fitted(series_model model, std::vector<fit_point> points, work_unit unit) {
  model.unit = unit;
  model.points = std::move(points);
  model.fit = fit_sizes(model.points);
  const std::vector<double> errors = held_out_errors(model.points);
  std::vector<double> of_long;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    if (model.points[i].time_ns >= series_model::long_ns) of_long.push_back(errors[i]);
  }
  model.held_out = summarize(errors);
  model.held_out_long = summarize(of_long);
  return model;
}

series_model best_fit(series_model model, const cases_by_size& cases) {
  for (const auto& [n, record] : cases) model.sizes.push_back(n);
  if (cases.size() < series_model::fewest_sizes) return model;
  series_model best = model;
  // An earlier unit says more, so a later one has to be clearly better.
  for (const work_unit unit : {work_unit::bytes, work_unit::flops, work_unit::elements}) {
    std::vector<fit_point> points = points_by(cases, unit);
    if (points.empty() || are_proportional(points, best.points)) continue;
    series_model other = fitted(model, std::move(points), unit);
    if (!best.fit || other.held_out.worst < best.held_out.worst / 2 - 0.01) best = std::move(other);
  }
  return best;
}

}  // namespace

double series_model::work_at(double n) const {
  const auto above = static_cast<std::size_t>(std::ranges::lower_bound(sizes, n) - sizes.begin());
  const std::size_t upper = std::clamp<std::size_t>(above, 1, sizes.size() - 1);
  // Beyond the ends, two close neighbours would give a shaky exponent.
  const std::size_t first = above == sizes.size() ? (upper - 1) / 2 : upper - 1;
  const double exponent =
      std::log(points[upper].work / points[first].work) / std::log(sizes[upper] / sizes[first]);
  return points[upper].work * std::pow(n / sizes[upper], exponent);
}

bool series_model::is_poor() const {
  const error_summary& errors = held_out_long.sizes >= 2 ? held_out_long : held_out;
  return errors.median > 0.1 || errors.worst > 0.3;
}

std::vector<series_model> fit_series(const results::run& all) {
  std::vector<series_model> models;
  std::vector<cases_by_size> cases;
  std::unordered_map<results::case_id, std::size_t, results::case_id::hash> indices;
  for (const results::case_record& record : all.cases) {
    const std::optional<double> n =
        results::as_number(results::find_axis(record.id.params, results::size_axis));
    if (!n || *n <= 0 || record.state == status::skipped) continue;
    series_model model;
    model.name = {record.id.experiment, record.id.variant,
                  results::without_axis(record.id.params, results::size_axis)};
    const auto [entry, is_new] = indices.try_emplace(model.name, models.size());
    if (is_new) {
      models.push_back(std::move(model));
      cases.emplace_back();
    }
    if (record.rankable()) {
      cases[entry->second].emplace(*n, &record);
    } else {
      ++models[entry->second].left_out;
    }
  }
  const auto fit_some = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) models[i] = best_fit(models[i], cases[i]);
  };
  base::parallel_for(models.size(), fit_some, 16);
  return models;
}

}  // namespace cuvette::detail::model
