#include "results/file.hpp"

#include "base/parallel.hpp"
#include "results/record_json.hpp"

namespace cuvette::detail::results {
namespace {

constexpr const char* format_name = "cuvette-results";
constexpr int format_version = 1;

run from_document(function_ref<base::json(const base::streamed_list&)> parse,
                  const std::string& path) {
  run all;
  std::string flaw;  // it waits, since the file may turn out to have another format or version
  const auto take = [&](const base::json& entry) {
    try {
      if (flaw.empty()) base::decode(entry, all.cases.emplace_back());
    } catch (const usage_error& cause) {
      flaw = fmt::format("\"cases\": entry {}: {}", all.cases.size(), cause.what());
    }
  };
  const base::json document = parse({"cases", take});
  base::require_format(document, path, format_name, format_version);
  try {
    const base::field_reader read{document};
    read.required("context", all.context);
    std::vector<case_record> emptied;
    read.required("cases", emptied);
    if (!flaw.empty()) throw usage_error(flaw);
    read("complete", all.complete);
  } catch (const usage_error& cause) {
    throw usage_error(fmt::format("'{}' is malformed: {}", path, base::printable(cause.what())));
  }
  return all;
}

void add_case_lines(std::string& text, const run& all, std::size_t first) {
  // In batches, so that all cores help and little text is held twice.
  constexpr std::size_t batch = 4096;
  for (; first < all.cases.size(); first += batch) {
    std::vector<std::string> lines(std::min(batch, all.cases.size() - first));
    const auto spell = [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        lines[i] = (first + i == 0 ? "\n" : ",\n") + base::dump(base::encode(all.cases[first + i]));
    };
    base::parallel_for(lines.size(), spell, 256);
    for (const std::string& line : lines) text += line;
  }
}

}  // namespace

std::string tail(bool complete) {
  return fmt::format("\n], \"complete\": {}}}\n", complete ? "true" : "false");
}

std::string case_lines(const run& all, std::size_t first) {
  std::string text;
  add_case_lines(text, all, first);
  return text;
}

std::string without_tail(const run& all) {
  std::string text =
      fmt::format("{{\"format\": \"{}\", \"version\": {},\n\"context\": {},\n\"cases\": [",
                  format_name, format_version, base::dump(base::encode(all.context)));
  constexpr std::size_t usual_line = 1200;  // bytes; growing would hold the text twice
  text.reserve(text.size() + all.cases.size() * usual_line);
  add_case_lines(text, all, 0);
  return text;
}

run read_results(const std::string& path) {
  return from_document([&](const auto& list) { return base::read_json(path, list); }, path);
}

run recover_results(const std::string& path) {
  try {
    return read_results(path);
  } catch (const usage_error&) {
    std::string text = base::read_file(path);
    const std::size_t last_whole = text.rfind("},\n{\"experiment\"");
    const std::size_t list = text.find("\n\"cases\": [\n");
    if (list == std::string::npos || text.ends_with(tail(true))) throw;
    text.resize(last_whole != std::string::npos ? last_whole + 1 : text.find('[', list) + 1);
    text += tail(false);
    return from_document([&](const auto& list) { return base::parse_json(text, path, list); },
                         path);
  }
}

std::string to_json(const run& all) { return without_tail(all) + tail(all.complete); }

}  // namespace cuvette::detail::results
