#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>

namespace cuvette::detail::report {

/// A page with its styles and scripts in it. The data goes between the two parts, so that none of
/// its text is taken for a placeholder.
struct page_frame {
  std::string head, tail;
};

/// From files in the folder `assets`.
page_frame read_frame(const std::filesystem::path& assets, const char* html,
                      std::initializer_list<const char*> styles,
                      std::initializer_list<const char*> scripts);

}  // namespace cuvette::detail::report
