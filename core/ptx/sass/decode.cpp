#include "ptx/sass/decode.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "ptx/syntax/cubin.hpp"

namespace cuvette::detail::ptx::sass {
namespace {

using results::machine_instruction;
using enum results::machine_operation;

struct opcode_entry {
  u16 number;  // the low nine bits; the next three tell the form of the operands
  const char* name;
  results::machine_operation operation = other;
};

// clang-format off
constexpr opcode_entry opcodes[] = {
    {0x002, "MOV", integer},    {0x003, "P2R", integer},     {0x004, "R2P", integer},
    {0x005, "CS2R", integer},   {0x006, "VOTE", integer},    {0x007, "SEL", integer},
    {0x008, "FSEL", integer},   {0x009, "FMNMX", integer},   {0x00A, "FSET", integer},
    {0x00B, "FSETP", integer},  {0x00C, "ISETP", integer},   {0x00F, "VIMNMX3", integer},
    {0x010, "IADD3", integer},  {0x011, "LEA", integer},     {0x012, "LOP3", integer},
    {0x013, "IABS", integer},   {0x014, "VABSDIFF", integer}, {0x015, "VABSDIFF4", integer},
    {0x016, "PRMT", integer},   {0x017, "IMNMX", integer},   {0x019, "SHF", integer},
    {0x01A, "SGXT", integer},   {0x01B, "BMSK", integer},    {0x01C, "PLOP3", integer},
    {0x020, "FMUL", fp32},      {0x021, "FADD", fp32},       {0x023, "FFMA", fp32},
    {0x024, "IMAD", multiply},  {0x025, "IMAD.WIDE", wide_multiply},
    {0x026, "IDP", multiply},   {0x027, "IMAD.HI", wide_multiply},
    {0x028, "DMUL", fp64},      {0x029, "DADD", fp64},       {0x02A, "DSETP", fp64},
    {0x02B, "DFMA", fp64},      {0x02F, "ELECT"},            {0x030, "HADD2", fp16},
    {0x031, "HFMA2", fp16},     {0x032, "HMUL2", fp16},      {0x033, "HSET2", fp16},
    {0x034, "HSETP2", fp16},    {0x035, "HFMA2.MMA", fp16},  {0x036, "VIADD", multiply},
    {0x037, "IMMA", tensor},    {0x03A, "MOVM", shuffle},    {0x03B, "LDSM", load},
    {0x03C, "HMMA", tensor},    {0x03D, "BMMA", tensor},     {0x03E, "F2FP", integer},
    {0x03F, "DMMA", tensor_fp64}, {0x040, "HMNMX2", integer}, {0x043, "F2IP", integer},
    {0x044, "STSM", store},     {0x045, "I2FP", integer},    {0x046, "VIADDMNMX", integer},
    {0x048, "VIMNMX", integer}, {0x082, "UMOV"},             {0x086, "VOTEU", integer},
    {0x087, "USEL"},            {0x08C, "UISETP"},           {0x090, "UIADD3"},
    {0x091, "ULEA"},            {0x092, "ULOP3"},            {0x096, "UPRMT"},
    {0x097, "UIADD3.64"},       {0x099, "USHF"},             {0x09C, "UPLOP3"},
    {0x0A4, "UIMAD"},           {0x0A5, "UIMAD.WIDE"},       {0x0B9, "ULDC"},
    {0x0BD, "UFLO"},            {0x0BF, "UPOPC"},            {0x0CA, "R2UR"},
    {0x100, "FLO", special},    {0x101, "BREV", special},    {0x102, "FCHK", special},
    {0x104, "F2F", special},    {0x105, "F2I", special},     {0x106, "I2F", special},
    {0x107, "FRND", special},   {0x108, "MUFU", special},    {0x109, "POPC", special},
    {0x110, "F2F.64", special}, {0x111, "F2I.64", special},  {0x112, "I2F.64", special},
    {0x113, "FRND.64", special}, {0x118, "NOP"},             {0x119, "S2R"},
    {0x11A, "DEPBAR", partial_wait}, {0x11B, "ENDCOLLECTIVE"}, {0x11C, "B2R"},
    {0x11D, "BAR", barrier},    {0x141, "BSYNC"},            {0x142, "BREAK"},
    {0x143, "CALL.ABS"},        {0x144, "CALL"},             {0x145, "BSSY"},
    {0x146, "YIELD"},           {0x147, "BRA"},              {0x148, "WARPSYNC"},
    {0x149, "BRX"},             {0x14D, "EXIT"},             {0x14E, "LEPC"},
    {0x150, "RET"},             {0x155, "BMOV"},             {0x156, "BMOV"},
    {0x15C, "BPT"},             {0x15D, "NANOSLEEP"},        {0x160, "TEX", texture},
    {0x163, "TLD4", texture},   {0x166, "TLD", texture},     {0x180, "LD", load},
    {0x181, "LDG", load},       {0x182, "LDC", constant_load},              {0x183, "LDL", local_load},
    {0x184, "LDS", load},       {0x185, "ST", store},        {0x186, "STG", store},
    {0x187, "STL", local_store}, {0x188, "STS", store},      {0x189, "SHFL", shuffle},
    {0x18A, "ATOM", atomic},    {0x18B, "ATOM.CAS", atomic}, {0x18C, "ATOMS", atomic},
    {0x18D, "ATOMS.CAS", atomic}, {0x18E, "RED", atomic},    {0x18F, "CCTL"},
    {0x192, "MEMBAR"},          {0x199, "SULD", texture},    {0x19D, "SUST", texture},
    {0x1A1, "MATCH", shuffle},  {0x1A2, "ATOM", atomic},     {0x1A3, "ATOMG", atomic},
    {0x1A6, "RED", atomic},     {0x1A7, "SYNCS"},            {0x1A8, "ATOMG", atomic},
    {0x1A9, "ATOMG.CAS", atomic}, {0x1AA, "QSPC"},           {0x1AB, "ERRBAR"},
    {0x1AE, "LDGSTS", async_copy}, {0x1AF, "LDGDEPBAR", commit}, {0x1B2, "SYNCS"},
    {0x1B4, "UTMALDG"},         {0x1B5, "UTMASTG"},          {0x1B7, "UTMACMDFLUSH"},
    {0x1BA, "UBLKCP"},          {0x1C3, "S2UR"},             {0x1C4, "REDUX", shuffle},
    {0x1C5, "WARPGROUP"},       {0x1C6, "FENCE"},            {0x1C7, "UCGABAR"},
    {0x1C8, "USETMAXREG"},      {0x1F0, "HGMMA", group_tensor}, {0x1F1, "IGMMA", group_tensor},
    {0x1F3, "QGMMA", group_tensor}};
// clang-format on

class encoding {
 public:
  explicit encoding(const char* bytes) { std::memcpy(halves_.data(), bytes, sizeof halves_); }

  /// A field within one half.
  u64 wide(int first, int count) const {
    return halves_[first / 64] >> first % 64 & ((u64{1} << count) - 1);
  }
  int field(int first, int count) const { return static_cast<int>(wide(first, count)); }

  int board(int first) const {
    return field(first, 3) < machine_instruction::scoreboards ? field(first, 3)
                                                              : machine_instruction::none;
  }

  /// From the next instruction, in bytes. No kernel is so long that the upper half would matter.
  s64 distance(int architecture) const {
    const s64 upper = static_cast<s32>(wide(32, 32) & ~3U);
    return architecture >= 90 ? upper * 256 + s64{4} * field(16, 8) : upper;
  }

 private:
  std::array<u64, 2> halves_{};
};

constexpr int zero_register = 255;
constexpr int true_predicate = 7;

/// Each of the two banks of registers gives one operand a cycle, and may be one behind. An operand
/// that the instruction before has marked for reuse needs none.
struct register_banks {
  std::array<int, 3> kept{};
  std::array<int, 2> behind{};
};

int operand_cycles(const encoding& bits, bool has_three, register_banks& banks) {
  auto& [kept, behind] = banks;
  const int form = bits.field(9, 3);
  constexpr int absent = zero_register;
  // Where the third operand is a constant, the second register moves into its place.
  const bool is_swapped = form == 2 || form == 3 || form == 7;
  const std::array<int, 3> sources{bits.field(24, 8),
                                   form == 1                 ? bits.field(32, 8)
                                   : is_swapped && has_three ? bits.field(64, 8)
                                                             : absent,
                                   has_three && !is_swapped ? bits.field(64, 8) : absent};
  for (int i = 0; i < 3; ++i) {
    const bool is_repeated = std::count(sources.begin(), sources.begin() + i, sources[i]) > 0;
    if (sources[i] != absent && sources[i] != kept[i] && !is_repeated) ++behind[sources[i] % 2];
    if (sources[i] != absent) kept[i] = bits.field(122 + i, 1) != 0 ? sources[i] : absent;
  }
  const int cycles = std::max({behind[0] - 1, behind[1] - 1, 1});
  for (int& each : behind) each = std::max(each - cycles, 0);
  return cycles;
}

void decode_flow(const encoding& bits, int architecture, std::size_t index, instruction& made) {
  const std::string& name = made.timing.mnemonic;
  const s64 steps = bits.distance(architecture) / static_cast<s64>(machine_instruction_bytes);
  made.target = index + 1 + steps;
  // BRA.DIV leads to the slow way of a warp whose lanes have parted.
  const bool is_rare = name == "BRA" && bits.field(32, 2) >= 2;
  made.flow = name == "BRA" && !is_rare         ? control::branch
              : name == "CALL"                  ? control::call
              : name == "EXIT" || name == "RET" ? control::leave
              : name == "BRX"                   ? control::indirect
                                                : control::next;
  if (made.flow != control::next) made.is_guarded |= bits.field(87, 3) != true_predicate;
}

}  // namespace

bool can_decode(int architecture) { return architecture >= 75 && architecture < 100; }

std::vector<instruction> decode(std::string_view bytes, int architecture) {
  std::vector<instruction> code(bytes.size() / machine_instruction_bytes);
  register_banks banks;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const encoding bits(bytes.data() + index * machine_instruction_bytes);
    instruction& made = code[index];
    machine_instruction& timing = made.timing;
    const auto* entry = std::ranges::find(opcodes, bits.field(0, 9), &opcode_entry::number);
    const bool is_known = entry != std::end(opcodes);
    timing.offset = static_cast<int>(index * machine_instruction_bytes);
    timing.mnemonic = is_known ? entry->name : "?";
    timing.operation = is_known ? entry->operation : other;
    timing.stall = std::max(bits.field(105, 4), 1);
    timing.result_board = bits.board(110);
    timing.source_board = bits.board(113);
    timing.waits_for = bits.field(116, 6);
    made.is_guarded = bits.field(12, 4) != true_predicate;
    decode_flow(bits, architecture, index, made);
    if (made.flow != control::next && made.target >= code.size()) made.target = index;

    const std::string& name = timing.mnemonic;
    made.is_move = name.ends_with("MOV") || name == "CS2R" ||
                   ((name == "IMAD" || name == "HFMA2.MMA") && bits.field(24, 8) == zero_register);
    made.counts_lanes = name == "ATOMS" && bits.field(87, 4) == 11;
    if (timing.operation == fp32)
      timing.operand_cycles = operand_cycles(bits, name == "FFMA", banks);
    if (timing.operation != fp32 || timing.stall > 1) banks.behind = {};
    if (timing.operation == partial_wait) {
      timing.awaited = bits.field(47, 1) != 0 ? bits.board(44) : machine_instruction::none;
      timing.pending = bits.field(38, 6);
    }
    if (timing.moves_data() && !name.ends_with("SM")) {
      constexpr std::array sizes{1, 1, 2, 2, 4, 8, 16, 16};
      timing.bytes = timing.operation == atomic ? 4 : sizes[bits.field(73, 3)];
    }
  }
  return code;
}

}  // namespace cuvette::detail::ptx::sass
