#include "report/page_frame.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

namespace cuvette::detail::report {

page_frame read_frame(const std::filesystem::path& assets, const char* html,
                      std::initializer_list<const char*> styles,
                      std::initializer_list<const char*> scripts) {
  const auto joined = [&](std::initializer_list<const char*> names) {
    std::string all;
    for (const char* name : names) all += base::read_file(assets / name);
    return all;
  };
  std::string page = base::read_file(assets / html);
  page = base::replace_all(page, "/* style */", joined(styles));
  page = base::replace_all(page, "/* scripts */", joined(scripts));
  constexpr std::string_view placeholder = "\"data\"";
  const std::size_t at = page.find(placeholder);
  return {page.substr(0, at), page.substr(at + placeholder.size())};
}

}  // namespace cuvette::detail::report
