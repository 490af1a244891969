#pragma once

#include "ptx/code/program.hpp"
#include "ptx/sass/weights.hpp"
#include "ptx/syntax/fatbin.hpp"
#include "simt/tracer/tracer.hpp"

namespace cuvette::detail::ptx::sass {

/// A kernel's machine code beside its PTX, for the time of one traced launch. A statement here is
/// a line of PTX, since the machine code names no finer place.
class compiled_kernel {
 public:
  compiled_kernel(const program& source, const device_code& file);

  simt::site_facts facts_of(simt::code_site site);

  /// Adds the statements and the machine code, and takes out the accesses that `ptxas` has merged
  /// into others. `runs` are those of the sampled blocks.
  void describe(results::launch_trace& launch, std::span<const simt::site_runs> runs,
                bool with_listings);

 private:
  struct line_of_ptx {
    u32 number;
    std::string_view opcode{};
    simt::code_site site = 0;
    simt::site_runs runs{};
    simt::site_facts facts{};
    bool moves_data = false;
  };

  u32 line_number(std::string_view opcode) const;
  int statement_at(u32 line);
  void gather_runs(std::span<const simt::site_runs> runs);
  std::vector<statement_runs> statements_with(double simt::site_runs::* member) const;
  void add_code(results::launch_trace& launch);
  void scale_merged_accesses(results::launch_trace& launch) const;
  void add_spills(results::launch_trace& launch) const;

  const program& source_;
  const device_code& file_;
  std::vector<std::size_t> line_starts_{0};
  std::vector<instruction> code_;
  std::vector<line_of_ptx> lines_;
  std::unordered_map<u32, int> statements_;  // by line
};

}  // namespace cuvette::detail::ptx::sass
