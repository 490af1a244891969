#pragma once

#include <string_view>
#include <unordered_map>

#include "ptx/code/builder.hpp"
#include "ptx/code/program.hpp"

// What instructions mean. Each file of this folder follows a chapter of NVIDIA's "Parallel Thread
// Execution ISA", and adds its opcodes to one table.
namespace cuvette::detail::ptx {

using opcode_table = std::unordered_map<std::string_view, void (*)(builder&)>;

void add_integer_opcodes(opcode_table& table);
void add_bit_opcodes(opcode_table& table);
void add_packed_opcodes(opcode_table& table);
void add_real_opcodes(opcode_table& table);
void add_comparison_opcodes(opcode_table& table);
void add_conversion_opcodes(opcode_table& table);
void add_move_opcodes(opcode_table& table);
void add_memory_opcodes(opcode_table& table);
void add_fence_opcodes(opcode_table& table);
void add_control_opcodes(opcode_table& table);
void add_warp_opcodes(opcode_table& table);
void add_mbarrier_opcodes(opcode_table& table);
void add_copy_opcodes(opcode_table& table);
void add_tensor_map_opcodes(opcode_table& table);
void add_cluster_opcodes(opcode_table& table);
void add_matrix_opcodes(opcode_table& table);
void add_warpgroup_opcodes(opcode_table& table);
void add_texture_opcodes(opcode_table& table);

/// For an opcode such as `add` whose type is a real.
void decode_real_arithmetic(builder& b);

/// For `cp.async.bulk` and `cp.reduce.async.bulk`, and for `st.async` and `red.async`.
void decode_bulk(builder& b, bool reduces);
void decode_signalling_store(builder& b);

void decode_cluster_barrier(builder& b);

value read_special_register(builder& b, std::string_view name);
void take_local_address(context& c, const instruction& in);
void take_shared_address(context& c, const instruction& in);

/// The handler of a function that the system provides, such as `vprintf`; null for any other.
handler system_function(std::string_view name);

const instruction_set& known_instructions();

}  // namespace cuvette::detail::ptx
