#pragma once

#include <cstdint>
#include <string>

// A kernel's machine code (SASS), as far as its time depends on it.
namespace cuvette::detail::results {

enum class machine_operation : std::uint8_t {
  other,  ///< takes its turn to issue, and no pipe that could fill
  integer,
  multiply,  ///< of integers, in half of the FP32 pipe
  wide_multiply,
  fp16,
  fp32,
  fp64,
  special,  ///< also conversions and counts of bits
  constant_load,
  tensor,
  tensor_fp64,
  group_tensor,  ///< `wgmma`
  load,          ///< these three go to global or shared memory
  store,
  atomic,
  async_copy,
  local_load,
  local_store,
  texture,
  shuffle,
  barrier,
  commit,       ///< of a group of asynchronous copies
  partial_wait  ///< until only `pending` operations on the scoreboard `awaited` are left
};

/// `ptxas` spells out what each instruction waits for: a count of cycles where results take a fixed
/// time, and otherwise some of six scoreboards.
struct machine_instruction {
  static constexpr int scoreboards = 6;
  static constexpr int none = -1;

  int offset = 0;  ///< in bytes, within the kernel
  std::string mnemonic{};
  machine_operation operation = machine_operation::other;
  int statement = 0;  ///< among the launch's
  int bytes = 0;      ///< that each lane moves

  int stall = 1;            ///< cycles until the warp's next instruction
  int operand_cycles = 1;   ///< to read its registers from their banks
  int result_board = none;  ///< busy until its result is there
  int source_board = none;  ///< busy until it has read its registers
  unsigned waits_for = 0;   ///< a bit for each scoreboard
  int awaited = none;
  int pending = 0;
  int loop_start = none;  ///< the instruction that it branches back to

  double runs = 0;           ///< by all warps of the grid
  double lanes = 32;         ///< that are active, on average
  double longest_runs = 0;   ///< by the warp of a block that has most to do
  double multiply_adds = 0;  ///< of one run on the tensor cores, scaled to factors of 16 bits

  bool moves_data() const {
    return operation >= machine_operation::load && operation <= machine_operation::local_store;
  }
  bool multiplies_matrices() const {
    return operation >= machine_operation::tensor && operation <= machine_operation::group_tensor;
  }
};

}  // namespace cuvette::detail::results
