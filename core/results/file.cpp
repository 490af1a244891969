#include "results/file.hpp"

#include "results/record_json.hpp"

namespace cuvette::detail::results {
namespace {

constexpr const char* format_name = "cuvette-results";
constexpr int format_version = 1;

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

}  // namespace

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

}  // namespace cuvette::detail::results
