#include "base/text.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx {
namespace {

void decode_branch(builder& b) {
  b.take("uni");
  require(b.at(0).kind == operand_kind::label);
  instruction& made = b.emit(nullptr);
  made.next = flow::branch;
  made.offset = b.at(0).index;
}

void decode_indexed_branch(builder& b) {
  b.take("uni");
  require(b.take("idx") && b.at(1).kind == operand_kind::targets);
  std::vector<u32> table;
  for (const operand& each : b.at(1).parts) {
    require(each.kind == operand_kind::label);
    table.push_back(each.index);
  }
  instruction& made = b.emit(nullptr, {}, {b.read(0, b32)});
  made.next = flow::indexed_branch;
  made.offset = std::ssize(b.made().branch_tables);
  b.made().branch_tables.push_back(std::move(table));
}

void decode_call(builder& b) {
  b.take("uni");
  std::size_t next = 0;
  const auto take_list = [&] {
    std::vector<local_span> spans;
    if (next == b.operands() || b.at(next).kind != operand_kind::vector) return spans;
    for (const operand& each : b.at(next++).parts) spans.push_back(b.span_of(each));
    return spans;
  };
  call_site site{.callee = nullptr, .results = take_list(), .arguments = {}};
  const operand& callee = b.at(next++);
  site.arguments = take_list();
  if (callee.kind == operand_kind::reg) {
    b.at(next);  // its prototype
    b.emit(nullptr, {}, {b.read(callee, b64)}).next = flow::call;
  } else if (const auto found = b.owner().file().functions.find(callee.name);
             found != b.owner().file().functions.end() && found->second.body != 0) {
    require(!found->second.is_kernel);
    site.callee = &found->second;
    b.emit(nullptr).next = flow::call;
  } else {
    const handler provided = system_function(callee.name);
    if (provided == nullptr)
      throw unknown_form{fmt::format("a call of '{}'", simt::function_name(callee.name))};
    b.emit(provided);
  }
  b.last().offset = std::ssize(b.made().calls);
  b.made().calls.push_back(std::move(site));
}

void decode_barrier(builder& b) {
  const bool is_aligned = b.name() == "bar" || b.take("aligned");
  b.take("cta");
  const int kind = b.take_one({"sync", "arrive", "red"});
  require(kind >= 0);
  const bool reduces = kind == 2;
  const std::size_t first = reduces ? 1 : 0;
  const bool has_count = b.operands() == 2 * first + 2;
  std::vector<value> targets;
  handler run = nullptr;
  if (reduces) {
    const int operation = b.take_one({"popc", "and", "or"});
    require(operation >= 0 && b.take(operation == 0 ? "u32" : "pred"));
    targets.push_back(b.temporary(operation == 0 ? b32 : pred));
    constexpr std::array<handler, 3> results{
        [](context& c, const instruction& in) {
          c.fill(in.operands[0], c.own_block.released.votes);
        },
        [](context& c, const instruction& in) {
          c.fill(in.operands[0], c.own_block.released.votes == c.own_block.released.threads);
        },
        [](context& c, const instruction& in) {
          c.fill(in.operands[0], c.own_block.released.votes > 0);
        }};
    run = results[operation];
  }
  const std::array sources{b.read(first, b32), has_count ? b.read(first + 1, b32) : b.constant(0),
                           reduces ? b.read(b.operands() - 1, pred) : b.constant(0)};
  instruction& made = b.emit(run, targets, sources);
  made.next = flow::barrier;
  made.mode = static_cast<u32>(kind == 1                  ? barrier_mode::arrive
                               : is_aligned && !has_count ? barrier_mode::syncthreads
                                                          : barrier_mode::sync);
  if (reduces) b.assign(targets[0]);
}

void decode_bar(builder& b) {
  if (!b.take("warp")) {
    b.take("cluster") ? decode_cluster_barrier(b) : decode_barrier(b);
    return;
  }
  require(b.take("sync"));
  instruction& made = b.emit(nullptr, {}, {b.read(0, b32), b.constant(0)});
  made.next = flow::meet;
  made.meeting = simt::warp_operation::sync;
}

void refuse_blackwell(const builder& b) {
  constexpr std::array marks{"tcgen05",  "clusterlaunchcontrol",
                             "st.bulk",  ".cta_group::",
                             ".kind::",  ".block_scale",
                             ".tile::",  ".im2col::",
                             ".e2m",     ".e3m2",
                             ".ue8m0",   ".f32x2",
                             ".m16n16.", ".m8n16.",
                             ".m16n8."};
  if (std::ranges::any_of(
          marks, [&](const char* each) { return b.opcode().find(each) != std::string_view::npos; }))
    throw unknown_form{fmt::format("Blackwell's instruction '{}'", b.opcode())};
}

void decode_statement(builder& b) {
  // It is never destroyed, since a program may launch from its own destructors.
  static const opcode_table& table = *new auto([] {
    opcode_table all;
    for (const auto add :
         {add_integer_opcodes, add_bit_opcodes, add_packed_opcodes, add_real_opcodes,
          add_comparison_opcodes, add_conversion_opcodes, add_move_opcodes, add_memory_opcodes,
          add_fence_opcodes, add_control_opcodes, add_warp_opcodes, add_mbarrier_opcodes,
          add_copy_opcodes, add_tensor_map_opcodes, add_cluster_opcodes, add_matrix_opcodes,
          add_warpgroup_opcodes, add_texture_opcodes}) {
      add(all);
    }
    return all;
  }());
  if (b.owner().file().architecture >= 100) refuse_blackwell(b);
  const auto found = table.find(b.name());
  require(found != table.end());
  found->second(b);
}

}  // namespace

void add_control_opcodes(opcode_table& table) {
  table["bra"] = decode_branch;
  table["brx"] = decode_indexed_branch;
  table["call"] = decode_call;
  table["bar"] = table["barrier"] = decode_bar;
  table["ret"] = table["exit"] = [](builder& b) {
    b.take("uni");
    b.emit(nullptr).next = b.name() == "ret" ? flow::leave : flow::exit;
  };
  table["trap"] = table["brkpt"] = [](builder& b) {
    b.emit([](context& c, const instruction& in) {
      crash(c, in, std::countr_zero(c.mask), "trapped");
    });
  };
  table["nanosleep"] = [](builder& b) {
    require(b.take("u32"));
    b.emit(
        [](context& c, const instruction& in) {
          if (!c.own_warp.stops_clock)
            c.launch.clock += c.get<u32>(in.source(0), std::countr_zero(c.mask));
        },
        {}, {b.read(0, b32)});
  };
  // Launches never overlap, and nothing counts events.
  table["griddepcontrol"] = table["pmevent"] = [](builder& b) { b.ignore_rest(); };
}

const instruction_set& known_instructions() {
  static constexpr instruction_set all{decode_statement, read_special_register, take_local_address,
                                       take_shared_address, [](context& c, const instruction& in) {
                                         refuse_at(c, in, c.call.code().refusals[in.offset]);
                                       }};
  return all;
}

}  // namespace cuvette::detail::ptx
