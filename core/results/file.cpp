#include "results/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "results/record_json.hpp"

namespace cuvette::detail {
namespace {

constexpr const char* format_name = "cuvette-results";
constexpr int format_version = 1;

std::string tail(bool complete) {
  return fmt::format("\n], \"complete\": {}}}\n", complete ? "true" : "false");
}

std::string case_lines(const results& all, std::size_t first) {
  std::string text;
  for (std::size_t i = first; i < all.cases.size(); ++i) {
    text += fmt::format("{}{}", i == 0 ? "\n" : ",\n", dump(encode(all.cases[i])));
  }
  return text;
}

std::string without_tail(const results& all) {
  return fmt::format("{{\"format\": \"{}\", \"version\": {},\n\"context\": {},\n\"cases\": [{}",
                     format_name, format_version, dump(encode(all.context)), case_lines(all, 0));
}

results from_document(const json& document, const std::string& path) {
  require_format(document, path, format_name, format_version);
  results all;
  try {
    const field_reader read{document};
    read.required("context", all.context);
    read.required("cases", all.cases);
    read("complete", all.complete);
  } catch (const usage_error& cause) {
    throw usage_error(fmt::format("'{}' is malformed: {}", path, printable(cause.what())));
  }
  return all;
}

bool write_at(int file, std::size_t offset, const std::string& text) {
  return lseek(file, static_cast<off_t>(offset), SEEK_SET) >= 0 && write_all(file, text);
}

}  // namespace

results read_results(const std::string& path) { return from_document(read_json(path), path); }

results recover_results(const std::string& path) {
  try {
    return read_results(path);
  } catch (const usage_error&) {
    std::string text = read_file(path);
    const std::size_t last_whole = text.rfind("},\n{\"experiment\"");
    const std::size_t list = text.find("\n\"cases\": [\n");
    if (list == std::string::npos || text.ends_with(tail(true))) throw;
    text.resize(last_whole != std::string::npos ? last_whole + 1 : text.find('[', list) + 1);
    return from_document(parse_json(text + tail(false), path), path);
  }
}

std::string to_json(const results& all) { return without_tail(all) + tail(all.complete); }

results_writer::results_writer(std::string path) : path_(std::move(path)) {
  prepare_output(path_);
  if (!is_stream(path_)) path_ = resolve_links(path_);
}

void results_writer::start(const results& so_far) {
  namespace fs = std::filesystem;
  // An existing backup is from before an interrupted run, and is the one worth keeping.
  if (fs::exists(path_) && !fs::exists(backup_path())) {
    std::error_code failure;
    fs::create_hard_link(path_, backup_path(), failure);
    if (failure) write_file(backup_path(), read_file(path_));
  }
  const std::string text = without_tail(so_far);
  write_file(path_, text + tail(false));
  file_ = descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file_) throw usage_error(system_failure("write", path_));
  tail_offset_ = text.size();
}

void results_writer::update(const results& so_far) {
  if (is_stream(path_)) return;
  if (file_) {
    // One write replaces the closing brackets, so a kill finds the file whole before or after.
    const std::string lines = case_lines(so_far, stored_);
    if (!write_at(file_.get(), tail_offset_, lines + tail(false))) {
      const std::string cause = system_failure("write", path_);
      const bool restored =
          write_at(file_.get(), tail_offset_, tail(false)) &&
          ftruncate(file_.get(), static_cast<off_t>(tail_offset_ + tail(false).size())) == 0;
      throw usage_error(cause + (restored ? "; the earlier cases are safe in it" : ""));
    }
    tail_offset_ += lines.size();
  } else {
    start(so_far);
  }
  stored_ = so_far.cases.size();
}

void results_writer::finish(const results& all) {
  if (!all.complete && !is_stream(path_)) return;  // `update` has stored all there is
  write_file(path_, to_json(all));
  if (!is_stream(path_)) unlink(backup_path().c_str());
}

}  // namespace cuvette::detail
