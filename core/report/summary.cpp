#include "report/summary.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/counters.hpp"
#include "report/margins.hpp"
#include "report/remarks.hpp"
#include "results/baselines.hpp"

namespace cuvette::detail::report {
namespace {

std::string energy_text(double joules) {
  if (joules < 1e-3) return base::significant(joules * 1e6, 3) + " µJ";
  return joules < 1 ? base::significant(joules * 1e3, 3) + " mJ"
                    : base::significant(joules, 3) + " J";
}

std::string range_text(const std::optional<results::prediction_record>& guess) {
  if (!guess || guess->high_ns == 0) return "";
  return fmt::format("{} to {}", base::format_time(guess->low_ns),
                     base::format_time(guess->high_ns));
}

std::string prediction_text(const results::prediction_record& guess) {
  return base::format_time(guess.time_ns) +
         (guess.params.empty() ? "" : " at " + results::to_string(guess.params));
}

std::string series_name(const results::case_record& record) {
  return record.id.experiment + '/' + record.id.variant;
}

/// The variant that all speed-ups are over; empty if the experiments differ in it.
std::string common_baseline(const results::run& all) {
  std::string common;
  for (const results::case_record& record : all.cases) {
    const std::string own = all.context.baseline_of(record.id.experiment);
    if (!common.empty() && own != common) return "";
    common = own;
  }
  return common;
}

std::vector<remark> remarks_below(const table& body, const results::run& all) {
  std::vector<remark> lines = remarks(all);
  if (body.omits_advice) std::erase_if(lines, [](const remark& each) { return each.is_advice(); });
  return lines;
}

}  // namespace

std::string headline(const results::run_context& context) {
  if (context.predicted()) return "Predicted for " + context.device.name + ", not measured";
  std::vector<std::string> parts{context.backend_name() == "cpu" ? "CPU emulation"
                                                                 : context.device.name};
  const bool timed =
      !context.made_by(results::run_mode::check) && !context.made_by(results::run_mode::profile);
  if (context.emulated() && timed) parts.back() += ": its times say nothing about a GPU";
  if (!context.emulated() && timed) {
    if (context.device.peak_bandwidth > 0) {
      parts.push_back(fmt::format("peak {:.0f} GB/s", context.device.peak_bandwidth));
    }
    if (!context.cache.empty()) parts.push_back(context.cache + " cache");
    if (context.timing == "sustained") parts.emplace_back("under sustained load");
  }
  parts.push_back(fmt::format("seed {}", context.seed));
  return base::join(parts, ", ");
}

std::string tally(const results::run& all) {
  std::map<status, std::size_t> counts;
  for (const results::case_record& record : all.cases) ++counts[record.state];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts) {
    const bool predicted = all.context.predicted() && state == status::unchecked;
    parts.push_back(
        fmt::format("{} {}", count, predicted ? "predicted" : cuvette::to_string(state)));
  }
  return (parts.empty() ? "no cases" : base::join(parts, ", ")) +
         (all.complete ? "" : " (unfinished)");
}

table_cell status_cell(status state) {
  const tone shade = state == status::ok ? tone::good : failed(state) ? tone::bad : tone::caution;
  return {cuvette::to_string(state), shade};
}

std::string time_text(const results::case_record& record) {
  if (!record.time_ns) return "";
  return record.rankable() ? base::format_time(record.time_ns->median) : "≈ empty";
}

std::string spread_text(const results::interval& value) {
  const double share = std::max(value.high - value.median, value.median - value.low) / value.median;
  return share > 9.99 ? "±>999%" : "±" + base::format_percent(share, share < 0.0995 ? 1 : 0);
}

std::string rate_text(double rate) {
  return rate > 0 ? base::significant(rate, rate < 100 ? 3 : 1) : "";
}

table results_table(const results::run& all) {
  const results::run_context& context = all.context;
  const bool predicted = context.predicted();
  const bool emulated = context.emulated();
  const bool sustained = context.timing == "sustained";
  const auto with_prediction = std::ranges::find_if(
      all.cases, [](const results::case_record& each) { return each.predicted.has_value(); });
  const std::string machine =
      with_prediction != all.cases.end() ? with_prediction->predicted->machine : "";
  const std::string baseline = common_baseline(all);
  const bool names_baseline = !baseline.empty() && baseline != results::baseline_variant;
  const auto gain_cell = [&](const results::case_record& record, const results::speedup& gain) {
    return baseline.empty() ? margin{gain}.against(context.baseline_of(record.id.experiment))
                            : speedup_cell(gain);
  };
  table content{{{"experiment"},
                 {"variant"},
                 {.title = "axes", .may_head = true},
                 {"status"},
                 {emulated    ? "emulated in"
                  : predicted ? "predicted"
                              : "time",
                  align::right},
                 {predicted ? "range" : "95%", align::right},
                 {"GB/s", align::right},
                 {"of peak", align::right},
                 {"GFLOP/s", align::right},
                 {"GHz", align::right},
                 {"energy", align::right},
                 {names_baseline ? "speed-up over " + baseline : "speed-up"},
                 {"99%", align::right},
                 {"predicted for " + machine, align::right},
                 {"limiter"}}};
  const std::vector<std::optional<results::speedup>> speedups =
      results::speedups_over_baseline(all);
  for (std::size_t i = 0; i < all.cases.size(); ++i) {
    const results::case_record& record = all.cases[i];
    if (record.skipped_because == results::skip_cause::infeasible) continue;
    const double bandwidth = emulated ? 0 : record.bandwidth();
    const double peak = context.device.peak_bandwidth;
    const std::optional<results::prediction_record>& guess = record.predicted;
    const std::optional<results::speedup>& gain = speedups[i];
    const results::measurement method = record.measured.value_or(results::measurement{});
    content.rows.push_back(
        {record.id.experiment,
         record.id.variant,
         results::to_string(record.id.params),
         predicted && record.time_ns ? table_cell() : status_cell(record.state),
         {time_text(record), emulated ? tone::faint : tone::plain},
         {!record.rankable() || !record.time_ns ? ""
          : predicted                           ? range_text(guess)
                                                : spread_text(*record.time_ns),
          tone::faint},
         rate_text(bandwidth),
         bandwidth > 0 && peak > 0 ? base::format_percent(bandwidth / peak, 0) : "",
         emulated ? "" : rate_text(record.flop_rate()),
         sustained && method.clock_ghz ? base::significant(*method.clock_ghz, 3) : "",
         method.joules ? energy_text(*method.joules) : "",
         gain ? gain_cell(record, *gain) : table_cell(),
         {gain ? spread_text(gain->ratio) : "", tone::faint},
         emulated && guess ? prediction_text(*guess) : "",
         guess && (emulated || predicted || record.bears_out_prediction()) ? guess->limiter : ""});
  }
  return content;
}

table check_table(const results::run& all) {
  struct group {
    const results::case_record* first;
    status worst;
    std::size_t passed = 0;
    std::size_t ran = 0;
  };
  std::vector<group> groups;
  std::map<std::string, std::size_t> indices;
  for (const results::case_record& record : all.cases) {
    const auto [entry, is_new] = indices.try_emplace(series_name(record), groups.size());
    if (is_new) groups.push_back({&record, status::skipped});
    group& each = groups[entry->second];
    if (record.state == status::skipped) continue;
    ++each.ran;
    each.passed += failed(record.state) ? 0 : 1;
    if (!failed(each.worst)) each.worst = record.state;
  }
  table content{{{"experiment"}, {"variant"}, {"status"}, {"cases passed", align::right}}};
  for (const group& each : groups) {
    content.rows.push_back({each.first->id.experiment, each.first->id.variant,
                            status_cell(each.worst),
                            each.ran > 0 ? fmt::format("{} of {}", each.passed, each.ran) : ""});
  }
  return content;
}

std::string to_text(const results::run& all, const table& body, bool coloured) {
  std::string text =
      fmt::format("{}\n\n{}\n", base::printable(headline(all.context)), body.to_text(coloured));
  for (const counter_table& each : counter_tables(all))
    text += fmt::format("{}\n\n{}\n", each.title, each.content.to_text(coloured));
  for (const remark& each : remarks_below(body, all))
    text += paint(each.line(), each.shade, coloured) + '\n';
  return text + tally(all) + '\n';
}

std::string to_markdown(const results::run& all, const table& body) {
  std::string text = fmt::format("{}: {}.\n\n{}", escape_markdown(headline(all.context)),
                                 tally(all), body.to_markdown());
  for (const counter_table& each : counter_tables(all))
    text += fmt::format("\n{}.\n\n{}", each.title, each.content.to_markdown());
  const std::vector<remark> lines = remarks_below(body, all);
  if (!lines.empty()) text += '\n';
  for (const remark& each : lines) text += fmt::format("- {}\n", escape_markdown(each.line()));
  return text;
}

}  // namespace cuvette::detail::report
