#include "report/remarks.hpp"

#include <map>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail::report {
namespace {

/// What stays of a message from one size to the next.
std::string gist_of_failure(const results::case_record& record) {
  if (record.skipped_because == results::skip_cause::needs_architecture) return record.message;
  std::string gist = record.message.substr(0, record.message.find_first_of("[(0123456789"));
  for (const results::finding& each : record.findings) gist += each.kind + place_text(each);
  return gist;
}

std::string explain_bandwidth(double bytes, const results::counter_values& counters) {
  double from_dram = 0;
  for (const auto& [name, count] : counters) from_dram += name.starts_with("dram__") ? count : 0;
  return fmt::format(
      "above the DRAM peak, since only {} of its {} pass DRAM while it runs; the last writes stay "
      "in L2, and so does the data of a warm cache",
      base::format_bytes(from_dram), base::format_bytes(bytes));
}

}  // namespace

std::string remark::subject() const {
  return first->id.title() + (others > 0 ? fmt::format(" (and {} more)", others) : "");
}

std::string remark::line() const { return fmt::format("{}: {}", subject(), text); }

std::vector<remark> remarks(const results::run& all) {
  std::vector<remark> found;
  std::map<std::string, std::size_t> indices;
  const auto add = [&](const std::string& kind, const results::case_record& record,
                       const std::string& text, tone shade) {
    const auto [entry, is_new] = indices.try_emplace(kind, found.size());
    if (is_new) {
      found.push_back({&record, text, shade});
    } else {
      ++found[entry->second].others;
    }
  };
  for (const results::case_record& record : all.cases) {
    const std::string variant = record.id.experiment + '/' + record.id.variant;
    // A fault shows at many sizes; the first of each kind for a variant is enough to go on.
    if (failed(record.state))
      add(variant + gist_of_failure(record), record, record.message, tone::bad);
    for (const results::finding& each : record.findings) {
      // The case's message is that of its first fault.
      if (!each.accepted && record.message.find(each.message) != std::string::npos) continue;
      add(variant + each.kind + place_text(each), record,
          (each.accepted ? "accepted: " : "also: ") + each.message, tone::faint);
    }
    if (record.state == status::skipped)
      add(gist_of_failure(record), record, "skipped: " + record.message, tone::faint);
    if (record.timing_only.value_or(false))
      add(variant + " timing", record, "for timing only; its results are not compared",
          tone::faint);
    for (const results::warning& each : record.warnings)
      add(each.text, record, each.text, tone::caution);
    if (record.time_ns && !record.rankable()) {
      add("empty", record, "too short to tell from an empty kernel", tone::caution);
    }
    if (record.predicted && all.context.predicted()) {
      for (const std::string& doubt : record.predicted->doubts)
        add(doubt, record, "outside the model: " + doubt, tone::plain);
      if (const double peak = all.context.device.peak_bandwidth;
          peak > 0 && record.bandwidth() > peak && !record.predicted->counters.empty())
        add("peak", record, explain_bandwidth(record.bytes, record.predicted->counters),
            tone::plain);
      std::string gist = record.predicted->advice;
      std::erase_if(gist, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
      add(variant + gist, record, record.predicted->advice, tone::plain);
    }
  }
  return found;
}

std::string place_text(const results::finding& found) {
  if (found.file.empty() || found.line <= 0) return found.file;
  return fmt::format("{}:{}", found.file, found.line);
}

}  // namespace cuvette::detail::report
