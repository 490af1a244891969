#pragma once

#include <vector>

#include "base/text.hpp"
#include "results/record.hpp"

namespace cuvette::detail::results {

/// What a program under `cuvette exec` tells the command, through a file. Several processes may
/// append to that, so each note is whole in itself: six fields that each end in a zero byte.
struct finding_note {
  static constexpr const char* variable = "CUVETTE_FINDINGS";  ///< names the file

  enum class category : char {
    started = 's',  ///< a process, whose program is the `file`
    runtime_used = 'r',
    finding = 'f',
    warning = 'w',
    unsupported = 'u'
  };

  category what;
  finding found;

  std::string text() const {
    return base::join({{static_cast<char>(what)},
                       found.kind,
                       found.file,
                       std::to_string(found.line),
                       found.message,
                       found.accepted ? "accepted" : "",
                       ""},
                      {"\0", 1});
  }

  /// Less a last one that is not yet whole.
  static std::vector<finding_note> all_in(std::string_view text) {
    const std::vector<std::string> fields = base::split(text, '\0');
    std::vector<finding_note> notes;
    for (std::size_t at = 0; at + 6 < fields.size(); at += 6) {
      notes.push_back({static_cast<category>(fields[at][0]),
                       {fields[at + 1], fields[at + 2], std::stoll(fields[at + 3]), fields[at + 4],
                        !fields[at + 5].empty()}});
    }
    return notes;
  }
};

}  // namespace cuvette::detail::results
