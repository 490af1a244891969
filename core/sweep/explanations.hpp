#pragma once

#include <map>

#include "model/explained_run.hpp"
#include "sweep/disassembly.hpp"
#include "sweep/run_plan.hpp"

namespace cuvette::detail::sweep {

/// The instructions that an explanation keeps.
struct code_listings {
  bool ptx = false;
  bool sass = false;
};

/// Explains each case that a plan traces.
class explainer {
 public:
  explicit explainer(code_listings wanted) : wanted_(wanted) {}

  /// Makes a plan trace its cases for this object, which must outlive its run. `options` must have
  /// a machine.
  void attach_to(plan_options& options);

  /// Files are named as in a finding, and the cubins are dropped.
  model::launches_by_case take_launches() { return std::move(launches_); }

  /// Why some machine instructions have their mnemonics alone; empty if none has.
  const std::string& lack_of_operands() const { return disassembler_.obstacle(); }

 private:
  void tidy(model::explained_launch& launch);
  void shorten(std::string& path);

  code_listings wanted_;
  model::launches_by_case launches_;
  disassembler disassembler_;
  std::map<std::string, std::string> short_paths_;
};

}  // namespace cuvette::detail::sweep
