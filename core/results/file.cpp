#include "results/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "results/record_json.hpp"

namespace cuvette::detail::results {
namespace {

constexpr const char* format_name = "cuvette-results";
constexpr int format_version = 1;

std::string tail(bool complete) {
  return fmt::format("\n], \"complete\": {}}}\n", complete ? "true" : "false");
}

std::string case_lines(const run& all, std::size_t first) {
  std::string text;
  for (std::size_t i = first; i < all.cases.size(); ++i) {
    text += fmt::format("{}{}", i == 0 ? "\n" : ",\n", base::dump(base::encode(all.cases[i])));
  }
  return text;
}

std::string without_tail(const run& all) {
  return fmt::format("{{\"format\": \"{}\", \"version\": {},\n\"context\": {},\n\"cases\": [{}",
                     format_name, format_version, base::dump(base::encode(all.context)),
                     case_lines(all, 0));
}

run from_document(const base::json& document, const std::string& path) {
  base::require_format(document, path, format_name, format_version);
  run all;
  try {
    const base::field_reader read{document};
    read.required("context", all.context);
    read.required("cases", all.cases);
    read("complete", all.complete);
  } catch (const usage_error& cause) {
    throw usage_error(fmt::format("'{}' is malformed: {}", path, base::printable(cause.what())));
  }
  return all;
}

bool write_at(int file, std::size_t offset, const std::string& text) {
  return lseek(file, static_cast<off_t>(offset), SEEK_SET) >= 0 && base::write_all(file, text);
}

}  // namespace

run read_results(const std::string& path) { return from_document(base::read_json(path), path); }

run recover_results(const std::string& path) {
  try {
    return read_results(path);
  } catch (const usage_error&) {
    std::string text = base::read_file(path);
    const std::size_t last_whole = text.rfind("},\n{\"experiment\"");
    const std::size_t list = text.find("\n\"cases\": [\n");
    if (list == std::string::npos || text.ends_with(tail(true))) throw;
    text.resize(last_whole != std::string::npos ? last_whole + 1 : text.find('[', list) + 1);
    return from_document(base::parse_json(text + tail(false), path), path);
  }
}

std::string to_json(const run& all) { return without_tail(all) + tail(all.complete); }

results_writer::results_writer(std::string path) : path_(std::move(path)) {
  base::prepare_output(path_);
  if (!base::is_stream(path_)) path_ = base::resolve_links(path_);
}

void results_writer::start(const run& so_far) {
  namespace fs = std::filesystem;
  // An existing backup is from before an interrupted run, and is the one worth keeping.
  if (fs::exists(path_) && !fs::exists(backup_path())) {
    std::error_code failure;
    fs::create_hard_link(path_, backup_path(), failure);
    if (failure) base::write_file(backup_path(), base::read_file(path_));
  }
  const std::string text = without_tail(so_far);
  base::write_file(path_, text + tail(false));
  file_ = base::descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file_) throw usage_error(base::system_failure("write", path_));
  tail_offset_ = text.size();
}

void results_writer::update(const run& so_far) {
  if (base::is_stream(path_)) return;
  if (file_) {
    // One write replaces the closing brackets, so a kill finds the file whole before or after.
    const std::string lines = case_lines(so_far, stored_);
    if (!write_at(file_.get(), tail_offset_, lines + tail(false))) {
      const std::string cause = base::system_failure("write", path_);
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

void results_writer::finish(const run& all) {
  if (!all.complete && !base::is_stream(path_)) return;  // `update` has stored all there is
  base::write_file(path_, to_json(all));
  if (!base::is_stream(path_)) unlink(backup_path().c_str());
}

}  // namespace cuvette::detail::results
