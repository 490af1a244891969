#pragma once

#include "model/machine.hpp"

// Where a case's predicted time goes, and what would shorten it. Counts are for the whole grid.
namespace cuvette::detail::model {

/// What a source line does, or a whole launch.
struct line_figures {
  double instructions = 0;  ///< of machine code, one for each warp that runs it
  double idle_lanes = 0;    ///< summed over those, so 32 times as many at most
  double requests = 0;      ///< to global memory
  double sectors = 0;
  double ideal_sectors = 0;  ///< if each request's bytes lay side by side
  double wavefronts = 0;     ///< passes through the banks of shared memory
  double ideal_wavefronts = 0;
  double local_bytes = 0;  ///< moved to and from local memory
  double time_ns = 0;      ///< its share of the launch's
};

/// A statement of PTX, or a machine instruction.
struct listed_instruction {
  std::int64_t place = 0;  ///< its line in the PTX, or its byte offset in the kernel's code
  std::string text;        ///< of machine code, the mnemonic alone
  double runs = 0;         ///< by warps
};

struct explained_line {
  std::string file;       ///< as the compiler was given it; empty if unknown
  std::int64_t line = 0;  ///< from 1; 0 if unknown
  line_figures figures{};
  std::vector<listed_instruction> ptx{}, sass{};
};

struct suggestion {
  std::string kind;  ///< a stable name, such as "bank conflicts"
  std::string text;
  std::string file{};
  std::int64_t line = 0;
  double speedup = 1;  ///< of the launch, as the model expects it
};

/// The time that a launch would take if nothing else limited it.
struct named_term {
  std::string name;  ///< as a limiter's
  double time_ns = 0;
  double share_ns = 0;  ///< of the predicted time; those of a launch add up to it
};

struct explained_launch {
  std::string kernel;  ///< empty for a copy or fill by the runtime
  std::string symbol;  ///< mangled
  std::string cubin;   ///< its bytes, if listings were asked for
  double blocks = 0, threads = 0, registers = 0, shared_bytes = 0;

  double time_ns = 0;
  std::string limiter;
  std::vector<named_term> terms;  ///< the largest first

  double occupancy = 0;         ///< the share of a multiprocessor's warps that it fills
  std::string occupancy_bound;  ///< "registers", "shared memory", "block size", "grid size" or ""

  double dram_bytes = 0, l2_bytes = 0;
  line_figures total{};
  std::vector<explained_line> lines;    ///< by file and line
  std::vector<suggestion> suggestions;  ///< three at most, the best first
};

struct explanation {
  results::prediction_record predicted;
  std::vector<explained_launch> launches;
};

/// For a case with its `trace`. A trace from the cpu backend has no instructions.
explanation explain(const machine& profile, const results::case_record& traced, bool cold_cache);

}  // namespace cuvette::detail::model
