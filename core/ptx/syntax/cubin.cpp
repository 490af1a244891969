#include "ptx/syntax/cubin.hpp"

#include <elf.h>

#include <utility>

#include "ptx/syntax/bytes.hpp"

namespace cuvette::detail::ptx {
namespace {

class elf_file {
 public:
  explicit elf_file(std::string_view bytes) : bytes_(bytes), top_(read_at<Elf64_Ehdr>(bytes, 0)) {}

  Elf64_Shdr header(std::size_t index) const {
    return read_at<Elf64_Shdr>(bytes_, top_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  std::string_view section(std::size_t index) const {
    return slice(bytes_, header(index).sh_offset, header(index).sh_size);
  }

  std::optional<std::size_t> find(std::string_view name) const {
    for (std::size_t index = 0; index < top_.e_shnum; ++index) {
      if (name_in(top_.e_shstrndx, header(index).sh_name) == name) return index;
    }
    return std::nullopt;
  }

  Elf64_Sym symbol(std::size_t table, std::size_t index) const {
    return read_at<Elf64_Sym>(section(table), index * sizeof(Elf64_Sym));
  }

  std::string_view name_in(std::size_t table, std::size_t offset) const {
    const std::string_view rest = slice(section(table), offset, section(table).size() - offset);
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::string_view bytes_;
  Elf64_Ehdr top_;
};

/// Runs one sequence of a DWARF line program, from just behind the address that starts it.
class line_program {
 public:
  line_program(std::string_view section, std::size_t start)
      : bytes_(section),
        at_(start),
        line_base_(read_at<s8>(section, 12)),
        line_range_(std::max<u8>(read_at<u8>(section, 13), 1)),
        opcode_base_(read_at<u8>(section, 14)) {}

  void run(u64 address, std::vector<u32>& lines) {
    enum : u8 { extended, copy, advance, advance_line, long_step = 8, fixed_advance };
    const auto fill_to = [&](u64 end, u32 line) {
      const u64 count = std::min<u64>(end / machine_instruction_bytes, lines.size());
      for (; filled_ < count; ++filled_) lines[filled_] = line;
    };
    filled_ = address / machine_instruction_bytes;
    s64 line = 1;
    u32 latest = 0;
    while (true) {
      const u8 opcode = read_at<u8>(bytes_, at_++);
      if (opcode >= opcode_base_) {
        address += (opcode - opcode_base_) / line_range_;
        line += line_base_ + (opcode - opcode_base_) % line_range_;
      } else if (opcode == extended) {
        const u64 size = number(false);
        if (read_at<u8>(bytes_, at_) == 1) break;  // the end of the sequence
        at_ += slice(bytes_, at_, size).size();
      } else if (opcode == advance) {
        address += number(false);
      } else if (opcode == advance_line) {
        line += static_cast<s32>(number(true));
      } else if (opcode == long_step) {
        address += (255 - opcode_base_) / line_range_;
      } else if (opcode == fixed_advance) {
        address += read_at<u16>(bytes_, std::exchange(at_, at_ + 2));
      } else {
        for (int left = read_at<u8>(bytes_, 14 + opcode); left > 0; --left) number(false);
      }
      if (opcode < opcode_base_ && opcode != copy) continue;
      fill_to(address, std::exchange(latest, static_cast<u32>(line)));
    }
    fill_to(address, latest);
  }

 private:
  u64 number(bool is_signed) {
    u64 value = 0;
    for (int shift = 0; shift < 57; shift += 7) {
      const u8 byte = read_at<u8>(bytes_, at_++);
      value |= u64{byte & 0x7FU} << shift;
      if (byte < 0x80)
        return is_signed && (byte & 0x40) != 0 ? value | ~u64{0} << (shift + 7) : value;
    }
    refuse_device_code("a number is too long");
  }

  std::string_view bytes_;
  std::size_t at_;
  int line_base_, line_range_, opcode_base_;
  u64 filled_ = 0;
};

}  // namespace

// The section `.nv.info` lists attributes, some of which are a kernel's symbol and a number.
facts_by_kernel read_facts(std::string_view cubin) {
  const elf_file elf(cubin);
  facts_by_kernel found;
  const auto index = elf.find(".nv.info");
  if (!index) return found;
  constexpr char sized = 4, stack_size = 0x12, register_count = 0x2F;
  const std::size_t symbols = elf.header(*index).sh_link;
  const std::string_view list = elf.section(*index);
  for (std::size_t at = 0; at + 4 <= list.size();
       at += 4 + (list[at] == sized ? read_at<u16>(list, at + 2) : 0)) {
    const char attribute = list[at + 1];
    if (list[at] != sized || (attribute != stack_size && attribute != register_count)) continue;
    const Elf64_Sym symbol = elf.symbol(symbols, read_at<u32>(list, at + 4));
    auto& facts = found[std::string(elf.name_in(elf.header(symbols).sh_link, symbol.st_name))];
    const auto value = read_at<s32>(list, at + 8);
    if (attribute == register_count) facts.registers = value & 0xFF;
    if (attribute == stack_size) facts.stack_bytes = std::max(value, 0);
  }
  return found;
}

// `.nv_debug_line_sass` is a DWARF line table whose source is the PTX. Each function's sequence
// starts with an address, and the relocation of that tells which function it is.
kernel_code find_code(std::string_view cubin, std::string_view symbol) {
  const elf_file elf(cubin);
  const auto text = elf.find(fmt::format(".text.{}", symbol));
  if (!text) return {};
  kernel_code found{elf.section(*text), {}};
  const auto table = elf.find(".nv_debug_line_sass");
  for (const bool has_addends : {false, true}) {
    const auto list =
        elf.find(has_addends ? ".rela.nv_debug_line_sass" : ".rel.nv_debug_line_sass");
    const std::size_t size = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (std::size_t at = 0; table && list && at < elf.section(*list).size(); at += size) {
      const auto entry = read_at<Elf64_Rel>(elf.section(*list), at);
      const Elf64_Sym start = elf.symbol(elf.header(*list).sh_link, ELF64_R_SYM(entry.r_info));
      if (start.st_shndx != *text) continue;
      const auto addend = has_addends ? read_at<u64>(elf.section(*list), at + sizeof entry)
                                      : read_at<u64>(elf.section(*table), entry.r_offset);
      found.ptx_lines.resize(found.bytes.size() / machine_instruction_bytes);
      line_program(elf.section(*table), entry.r_offset + 8)
          .run(start.st_value + addend, found.ptx_lines);
    }
  }
  return found;
}

}  // namespace cuvette::detail::ptx
