#pragma once

#include <map>
#include <optional>

#include "model/explanation.hpp"

// The operands of machine instructions, which only NVIDIA's nvdisasm can tell.
namespace cuvette::detail::sweep {

/// By a function's symbol, its instructions by their byte offsets.
using disassembly = std::map<std::string, std::map<std::int64_t, std::string>>;

/// Reads the output of `nvdisasm --print-code`. Offsets take the place of its labels.
disassembly parse_disassembly(std::string_view text);

/// Runs nvdisasm once for each cubin.
class disassembler {
 public:
  /// Replaces the mnemonics of a launch by whole instructions, as far as it can.
  void add_operands(model::explained_launch& launch);

  /// What has kept it from that; empty if nothing has.
  const std::string& obstacle() const { return obstacle_; }

 private:
  disassembly run_on(const std::string& cubin);

  std::optional<std::string> program_;        // once it has been sought; empty if there is none
  std::map<std::string, disassembly> known_;  // by cubin
  std::string obstacle_;
};

}  // namespace cuvette::detail::sweep
