#include "simt/findings.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/text.hpp"

namespace cuvette::detail::simt {
namespace {

std::string as_words(std::string_view text) {
  std::string words = base::to_lower(std::string(base::trim(text)));
  std::ranges::replace_if(words, [](char c) { return c == '-' || c == '_'; }, ' ');
  return ' ' + words + ' ';
}

bool is_allowed_at(const std::string& path, std::int64_t number, std::string_view kind) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
  std::ifstream file(path);
  std::string line;
  while (number > 0 && std::getline(file, line)) --number;
  return number == 0 && allows(line, kind);
}

bool is_allowed_at(const source_place& place, std::string_view kind) {
  const auto by_caller = [&](const source_place& each) { return is_allowed_at(each, kind); };
  return is_allowed_at(place.file, place.line, kind) ||
         std::ranges::any_of(place.callers, by_caller);
}

}  // namespace

bool allows(std::string_view source_line, std::string_view kind) {
  for (const std::string_view word : {"//", "cuvette:", "allow"}) {
    const std::size_t at = source_line.find(word);
    if (at == std::string_view::npos) return false;
    source_line.remove_prefix(at + word.size());
  }
  // A reason may follow.
  const std::string_view list = source_line.substr(0, source_line.find_first_of(":(;/"));
  return std::ranges::any_of(base::split(list, ','), [&](const std::string& name) {
    return as_words(kind).find(as_words(name)) != std::string::npos;
  });
}

finding_log& finding_log::instance() {
  static auto* const only = new finding_log;  // a program may launch from its own destructors
  return *only;
}

void finding_log::store(const logged_finding& entry) {
  const auto is_same = [&](const logged_finding& old) {
    const results::finding& a = old.found;
    const results::finding& b = entry.found;
    // Without lines, the message tells the places apart.
    return a.kind == b.kind && a.file == b.file && a.line == b.line &&
           (old.fails() || !entry.fails()) && (a.line != 0 || a.message == b.message);
  };
  if (const auto old = std::ranges::find_if(entries_, is_same); old != entries_.end()) {
    if (!entry.fails() || old >= entries_.begin() + static_cast<std::ptrdiff_t>(raised_)) return;
    // Whoever caught it has gone on, and is to hear of it again.
    entries_.erase(old);
    --raised_;
  }
  entries_.push_back(entry);
  if (listener) listener(entry);
}

void finding_log::add(finding_kind kind, const source_place& place, const std::string& message,
                      severity weight, const source_place& other) {
  results::finding found = finding_at(kind, place);
  found.message = message;
  found.accepted = is_allowed_at(place, found.kind) || is_allowed_at(other, found.kind);
  store({found, weight});
}

void finding_log::add(const fault& cause) {
  results::finding found = cause.found();
  found.message = cause.what();
  found.accepted = is_allowed_at(found.file, found.line, found.kind);
  store({found});
}

void finding_log::add_fatal(results::finding found, const std::string& message, severity weight) {
  found.message = message;
  store({std::move(found), weight});
}

void finding_log::raise() {
  const std::size_t old = std::exchange(raised_, entries_.size());
  const auto first =
      std::ranges::find_if(entries_.begin() + old, entries_.end(), &logged_finding::fails);
  if (first == entries_.end()) return;
  if (first->weight == severity::unsupported) throw unsupported(first->found.message);
  if (first->weight == severity::crash) throw trap(first->found);
  throw fault(first->found);
}

std::vector<logged_finding> finding_log::take() {
  raised_ = 0;
  ++round_;
  return std::exchange(entries_, {});
}

}  // namespace cuvette::detail::simt
