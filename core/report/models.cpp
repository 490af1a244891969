#include "report/models.hpp"

#include "base/units.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail {
namespace {

constexpr std::array unit_names{"bytes", "flops", "n"};

const char* unit_name(const series_model& model) {
  return unit_names.at(static_cast<std::size_t>(model.unit));
}

std::string size_text(double n) { return "n=" + format_count(static_cast<std::int64_t>(n)); }

std::string errors_text(const error_summary& errors) {
  return fmt::format("median {}, worst {} over {}", format_percent(errors.median, 1),
                     format_percent(errors.worst, 1), counted(errors.sizes, "size"));
}

std::vector<std::string> caveats(const series_model& model) {
  std::vector<std::string> lines;
  if (model.left_out > 0) {
    lines.push_back(fmt::format("left out {} that failed or had no usable time",
                                counted(model.left_out, "case")));
  }
  if (!model.fit) {
    lines.push_back(
        fmt::format("too few points: {}, where a fit needs {}; run with -a 'n[pow2]=[12:28]'",
                    counted(model.sizes.size(), "size"), series_model::fewest_sizes));
  } else if (model.is_poor()) {
    lines.emplace_back("poor fit: the time follows no such formula, so do not rely on it");
  }
  return lines;
}

}  // namespace

std::string formula(const series_model& model, bool emulated) {
  const size_fit fit = model.fit.value_or(size_fit{});
  const auto cost = [&](const std::string& what, double ns) {
    if (ns <= 0) return fmt::format("0 × {}", what);
    if (emulated || model.unit == work_unit::elements)
      return fmt::format("{} × {} ns", what, significant(ns, 3));
    return fmt::format("{} / {}{}", what, significant(1 / ns, 3),
                       model.unit == work_unit::bytes ? " GB/s" : " GFLOP/s");
  };
  const auto amount = [&](double work) {
    return model.unit == work_unit::bytes ? format_bytes(work) : significant(work, 1);
  };
  const std::string unit = unit_name(model);
  const std::string start = fmt::format("t = {} + ", format_time(fit.fixed_ns));
  const bool cached = model.unit == work_unit::bytes && fit.small_ns < fit.large_ns;
  if (fit.form == size_fit::shape::line) return start + cost(unit, fit.large_ns);
  const std::string small =
      fmt::format("{} up to {}{}", cost(unit, fit.small_ns), amount(fit.change_at),
                  cached ? " (with the cache's help)" : "");
  if (fit.form == size_fit::shape::kink)
    return fmt::format("{}{}, + {}", start, small, cost("the rest", fit.large_ns));
  return fmt::format("{}{}, or {} from {}", start, small, cost(unit, fit.large_ns),
                     amount(2 * fit.change_at));
}

std::string to_text(const std::vector<series_model>& models, const std::vector<double>& sizes,
                    bool emulated, bool coloured) {
  std::string text;
  const auto line = [&](const std::string& content, tone shade = tone::plain) {
    text += fmt::format("  {}\n", paint(content, shade, coloured));
  };
  for (const series_model& model : models) {
    text += fmt::format("\n{}\n", paint(model.name.title(), tone::good, coloured));
    if (model.fit) {
      line(formula(model, emulated));
      line("held-out error: " + errors_text(model.held_out));
      if (model.held_out_long.sizes > 0 && model.held_out_long.sizes < model.held_out.sizes) {
        line("    from 10 µs: " + errors_text(model.held_out_long));
      }
      for (const double n : sizes) {
        const bool beyond = model.extrapolates(n);
        line(fmt::format(
                 "{}: {}{}", size_text(n), format_time(model.time_at(n)),
                 beyond ? fmt::format(", extrapolating beyond the measured {} to {}",
                                      size_text(model.sizes.front()), size_text(model.sizes.back()))
                        : ""),
             beyond ? tone::caution : tone::plain);
      }
    }
    for (const std::string& caveat : caveats(model)) line(caveat, tone::caution);
  }
  return text;
}

template <class Fields>
void fields(Fields& f, error_summary& value) {
  f("median", value.median);
  f("worst", value.worst);
  f("sizes", value.sizes);
}

std::string to_json(const std::vector<series_model>& models, const std::vector<double>& sizes,
                    const run_context& context) {
  constexpr std::array shapes{"line", "kink", "step"};
  json list = json::array();
  for (const series_model& model : models) {
    json entry = {{"experiment", model.name.experiment},
                  {"variant", model.name.variant},
                  {"params", encode(model.name.params)},
                  {"warnings", caveats(model)}};
    if (model.fit) {
      entry.update({{"formula", formula(model, context.emulated())},
                    {"unit", unit_name(model)},
                    {"shape", shapes.at(static_cast<std::size_t>(model.fit->form))},
                    {"fixed_ns", model.fit->fixed_ns},
                    {"small_ns_per_unit", model.fit->small_ns},
                    {"large_ns_per_unit", model.fit->large_ns},
                    {"change_at", model.fit->change_at},
                    {"held_out", encode(model.held_out)},
                    {"held_out_from_10_us", encode(model.held_out_long)},
                    {"predictions", json::array()}});
      for (const double n : sizes) {
        entry["predictions"].push_back(
            {{"n", n}, {"time_ns", model.time_at(n)}, {"extrapolated", model.extrapolates(n)}});
      }
    }
    list.push_back(std::move(entry));
  }
  return dump({{"format", "cuvette-model"},
               {"version", 1},
               {"context", encode(context)},
               {"models", list}},
              1) +
         '\n';
}

table profile_table(const machine& profile) {
  const auto rate = [](double value, const char* unit) {
    return fmt::format("{:.0f} {}", value, unit);
  };
  return {{{"probe"}, {"result", align::right}},
          {{"launch floor", format_time(profile.launch_floor_ns)},
           {"block dispatch", significant(profile.costs_of(256).dispatch_ns, 3) + " ns"},
           {"DRAM copy", rate(profile.dram_copy_bandwidth, "GB/s")},
           {"DRAM read", rate(profile.dram_read_bandwidth, "GB/s")},
           {"L2 read", rate(profile.l2_read_bandwidth, "GB/s")},
           {"shared memory", rate(profile.shared_bandwidth, "GB/s")},
           {"DRAM latency", format_time(profile.dram_latency_ns)},
           {"L2 latency", format_time(profile.l2_latency_ns)},
           {"FP32", rate(profile.fp32_rate, "GFLOP/s")},
           {"FP64", rate(profile.fp64_rate, "GFLOP/s")}}};
}

}  // namespace cuvette::detail
