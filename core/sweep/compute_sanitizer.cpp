#include "sweep/compute_sanitizer.hpp"

#include <cuvette/error.hpp>

#include <unistd.h>

#include <filesystem>
#include <utility>

#include "base/scratch_folder.hpp"
#include "base/text.hpp"

namespace cuvette::detail::sweep {
namespace {

/// One tool's pass over single-case jobs.
class sanitizer_pass {
 public:
  sanitizer_pass(worker_command wrapped, const std::string& tool, const dispatch_options& options,
                 const dispatch_listener& listener)
      : wrapped_(std::move(wrapped)), tool_(tool), options_(options), listener_(listener) {
    // Cuvette's own probing makes calls that fail on purpose; %p keeps a log for each worker.
    auto& words = wrapped_.start.words;
    words.insert(words.begin(), {find_compute_sanitizer().value_or("compute-sanitizer"), "--tool",
                                 tool, "--report-api-errors", "no", "--show-backtrace", "device",
                                 "--print-limit", "4", "--log-file", logs_.file("%p.log")});
    wrapped_.start.environment.emplace_back("CUVETTE_UNDER_SANITIZER=1");
  }

  /// The log is complete only when the process ends, and names no case. So all cases run at once,
  /// and only if something is reported are they halved until it is clear whose it is.
  void run(std::span<const cases::job> jobs, std::vector<results::case_record>& records) {
    std::vector<results::case_record> found;
    worker_slot slot = start();
    dispatch(jobs, {&slot, 1}, options_,
             {[&](results::case_record record) { found.push_back(std::move(record)); },
              listener_.warning, listener_.tick});
    slot.close();

    const std::string report = first_sanitizer_report(take_logs());
    if (!report.empty()) require_silence_without_cases();
    if (!report.empty() && jobs.size() > 1) {
      run(jobs.first(jobs.size() / 2), records);
      run(jobs.subspan(jobs.size() / 2), records);
      return;
    }
    if (!report.empty()) {
      found.at(0).state = status::wrong;
      found[0].message = fmt::format("compute-sanitizer {}: {}", tool_, report);
    }
    records.insert(records.end(), found.begin(), found.end());
  }

 private:
  [[noreturn]] void give_up(const std::string& cause) const {
    throw usage_error(
        fmt::format("compute-sanitizer {} itself failed: {}; --sanitizer none checks without it",
                    tool_, cause));
  }

  /// The plain worker has started before, so a failure here is the tool's.
  worker_slot start() const {
    worker_slot slot{wrapped_};
    try {
      slot.start();
    } catch (const error& cause) {
      const std::string report = first_sanitizer_report(take_logs());
      give_up(report.empty() ? cause.what() : report);
    }
    return slot;
  }

  /// What the tool reports of a worker that runs no case is about itself, however it is worded.
  void require_silence_without_cases() {
    if (std::exchange(was_tried_alone_, true)) return;
    start().close();
    const std::string report = first_sanitizer_report(take_logs());
    if (!report.empty()) give_up(report);
  }

  std::string take_logs() const {
    std::string text;
    for (const auto& log : std::filesystem::directory_iterator(logs_.path())) {
      text += base::read_file(log.path());
      std::filesystem::remove(log);
    }
    // These may come only with the first launch.
    for (const char* own : {"Device not supported", "Internal Sanitizer Error"}) {
      if (const std::size_t at = text.find(own); at != std::string::npos) {
        give_up(text.substr(at, text.find('\n', at) - at));
      }
    }
    return text;
  }

  worker_command wrapped_;
  const std::string& tool_;
  const dispatch_options& options_;
  const dispatch_listener& listener_;
  base::scratch_folder logs_;
  bool was_tried_alone_ = false;
};

/// A case is reported when a tool fails it, or the last one passes it.
void run_tools(std::vector<cases::job> jobs, const worker_command& plain,
               const std::vector<std::string>& tools, const dispatch_options& options,
               const dispatch_listener& listener) {
  for (const std::string& tool : tools) {
    if (jobs.empty()) return;
    std::vector<results::case_record> records;  // in the order of the jobs
    sanitizer_pass(plain, tool, options, listener).run(jobs, records);
    std::vector<cases::job> passed;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      if (failed(records.at(i).state) || &tool == &tools.back()) {
        listener.result(std::move(records[i]));
      } else {
        passed.push_back(jobs[i]);
      }
    }
    jobs = std::move(passed);
  }
}

}  // namespace

std::optional<std::string> find_compute_sanitizer() {
  if (auto found = base::find_program("compute-sanitizer")) return found;
  const char* usual = "/usr/local/cuda/bin/compute-sanitizer";
  return access(usual, X_OK) == 0 ? std::optional<std::string>(usual) : std::nullopt;
}

std::string first_sanitizer_report(const std::string& log) {
  constexpr std::string_view prefix = "=========";
  constexpr std::size_t most_lines = 4;
  std::vector<std::string> lines;
  for (const std::string& raw : base::split(log, '\n')) {
    if (!raw.starts_with(prefix)) continue;
    const std::string_view line = base::trim(std::string_view(raw).substr(prefix.size()));
    const bool no_report = line.empty() || line == "COMPUTE-SANITIZER" ||
                           line.find("SUMMARY:") != std::string_view::npos ||
                           line.find("Target application") != std::string_view::npos ||
                           line.starts_with("Error: process didn't terminate") ||
                           line.starts_with("The application may have hit an error");
    if (!no_report) lines.emplace_back(line);
    if (!lines.empty() && (no_report || lines.size() == most_lines)) break;
  }
  return base::join(lines, " ");
}

void dispatch_under_sanitizer(std::span<const cases::job> jobs, const worker_command& plain,
                              const std::vector<std::string>& tools,
                              const dispatch_options& options, const dispatch_listener& listener) {
  // A tool takes seconds to start, and an interruption loses the batch at hand.
  constexpr std::size_t batch_size = 64;
  std::vector<cases::job> batch;
  for (const cases::job& work : jobs) {
    for (const results::case_id& id : work) {
      batch.push_back({id});
      if (batch.size() < batch_size) continue;
      run_tools(std::exchange(batch, {}), plain, tools, options, listener);
    }
  }
  run_tools(std::move(batch), plain, tools, options, listener);
}

}  // namespace cuvette::detail::sweep
