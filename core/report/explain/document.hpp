#pragma once

#include "report/explain/differences.hpp"
#include "report/explain/source.hpp"
#include "report/table.hpp"

// An explanation for people. All of its words are settled here, for the terminal and the page
// alike.
namespace cuvette::detail::report {

struct fact {
  std::string label;  ///< empty if it is that of the fact before
  table_cell said;
};

struct passage {
  std::vector<fact> facts{};
  table figures{};
  table listing{};
};

struct section {
  std::string title;
  std::vector<passage> passages{};
  bool is_chosen = true;  ///< for a terminal, which has no room for all of many
};

struct document {
  std::string headline;
  table overview{};  ///< empty for a single case
  std::vector<section> cases{};
  std::vector<section> differences{};
  std::vector<table_cell> remarks{};
};

document document_of(const model::explained_run& all, source_files& sources);

/// `gpu` names the one that measured it, if one did.
section section_of(const explained_case& each, const std::string& gpu, source_files& sources);
section section_of(const difference& change);

/// "2.10× faster", "4.7 % slower" or "as fast".
table_cell speed_cell(double speedup);

std::string occupancy_text(double share);

std::string to_text(const document& whole, bool coloured);

/// One page that needs no other file. `assets` is the folder of its style and its scripts.
std::string to_html(const document& whole, const std::string& assets);

}  // namespace cuvette::detail::report
