#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/remedies.hpp"

namespace cuvette::detail::model {
namespace {

using results::machine_instruction;
using enum results::machine_operation;

/// Adds the remedy if `change`, which returns whether it has changed an instruction, ever does.
template <class Change>
void try_on_code(const char* kind, std::string text, const estimated_launch& launch,
                 remedy_list& list, const Change& change) {
  remedy made = start_remedy(kind, launch);
  made.text = std::move(text);
  for (machine_instruction& in : made.trace.code) {
    const double runs = in.runs;
    if (change(in, launch.trace.statements[in.statement].opcode)) made.blame[in.statement] += runs;
  }
  if (std::ranges::count(made.blame, 0) < std::ssize(made.blame)) list.push_back(std::move(made));
}

void avoid_local_memory(const estimated_launch& launch, remedy_list& list) {
  remedy made = start_remedy("local memory", launch);
  bool has_array = false;
  for (results::access_trace& access : made.trace.accesses) {
    if (access.space != results::access_space::local) continue;
    has_array |= launch.trace.statements[access.statement].opcode.starts_with("ld.local");
    made.blame[access.statement] += access.total.request_sectors;
    access.total.scale(0);
  }
  if (std::ranges::count(made.blame, 0) == std::ssize(made.blame)) return;
  made.text = has_array ? "an array lies in local memory, since its indices are not constants; put "
                          "it in shared memory, with a column for each thread"
                        : "registers spill to local memory; loosen the launch bounds, or keep "
                          "fewer values at once";
  // An array still has to be read and written somewhere, and spills do not.
  for (machine_instruction& in : made.trace.code) {
    if (!has_array && (in.operation == local_load || in.operation == local_store))
      scale_runs(in, 0);
  }
  list.push_back(std::move(made));
}

void avoid_doubles(const estimated_launch& launch, remedy_list& list) {
  if (launch.conditions.double_precision) return;
  try_on_code("FP64",
              "it computes in FP64, though no buffer holds that; write 0.5f for 0.5, expf for exp "
              "and float for double, if the precision allows",
              launch, list, [](machine_instruction& in, const std::string& opcode) {
                if (opcode.find(".f64") == std::string::npos) return false;
                // Conversions go, and library functions have about half the steps.
                scale_runs(in, opcode.starts_with("cvt") ? 0 : 0.5);
                if (in.operation == fp64) in.operation = fp32;
                return true;
              });
}

void avoid_divisions(const estimated_launch& launch, bool of_reals, remedy_list& list) {
  try_on_code(of_reals ? "exact division" : "integer division",
              of_reals ? "an exact division or square root takes about ten instructions; multiply "
                         "by a reciprocal, or use __fdividef or rsqrtf if the precision allows"
                       : "an integer division by a variable takes 20 instructions or more; make "
                         "the divisor a constant or a power of two, or step the index instead",
              launch, list, [&](machine_instruction& in, const std::string& opcode) {
                const bool divides = opcode.starts_with("div.") || opcode.starts_with("rem.") ||
                                     opcode.starts_with("sqrt.") || opcode.starts_with("rcp.");
                const bool is_real = opcode.find(".f") != std::string::npos;
                if (!divides || is_real != of_reals ||
                    (is_real && opcode.find(".rn") == std::string::npos)) {
                  return false;
                }
                scale_runs(in, 0.2);
                return true;
              });
}

void fill_warps(const estimated_launch& launch, remedy_list& list) {
  const double width = std::min(launch.trace.threads, 32.0);
  double runs = 0;
  double lanes = 0;
  for (const machine_instruction& in : launch.trace.code) {
    runs += in.runs;
    lanes += in.runs * in.lanes;
  }
  if (lanes >= 0.75 * width * runs) return;
  try_on_code("divergence",
              fmt::format("lanes go different ways, and {} of them are idle; give the lanes of a "
                          "warp work of the same kind and length",
                          base::format_percent(1 - lanes / width / runs, 0)),
              launch, list, [&](machine_instruction& in, const std::string&) {
                if (in.lanes > 0.75 * width) return false;
                in.runs *= in.lanes / width;
                return true;
              });
}

}  // namespace

void add_instruction_remedies(const estimated_launch& launch, remedy_list& list) {
  avoid_local_memory(launch, list);
  avoid_doubles(launch, list);
  avoid_divisions(launch, false, list);
  avoid_divisions(launch, true, list);
  fill_warps(launch, list);
}

}  // namespace cuvette::detail::model
