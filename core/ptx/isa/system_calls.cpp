// The functions that the system provides to kernels.

#include <cuvette/error.hpp>

#include <cstdio>
#include <cstring>

#include "base/text.hpp"
#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/access.hpp"

namespace cuvette::detail::ptx {
namespace {

/// One lane's call.
class system_call {
 public:
  system_call(const context& all, const instruction& in, int lane)
      : c(all), site_(all.call.code().calls[in.offset]), in_(in), lane_(lane) {
    c.mask = 1U << lane;
  }

  u64 argument(std::size_t index) const {
    if (index >= site_.arguments.size()) refuse_at(c, in_, "a system call with too few arguments");
    u64 bits = 0;
    const auto [offset, size] = site_.arguments[index];
    std::memcpy(&bits, c.call.local_of(lane_) + offset, std::min<std::size_t>(size, sizeof bits));
    return bits;
  }

  void give(u64 result) const {
    for (const auto [offset, size] : site_.results)
      std::memcpy(c.call.local_of(lane_) + offset, &result,
                  std::min<std::size_t>(size, sizeof result));
  }

  u64 load(u64 address, std::size_t size) const {
    u64 bits = 0;
    if (const std::byte* from = warp_access(c, in_).locate_one(address, size, 1))
      std::memcpy(&bits, from, size);
    return bits;
  }

  std::string text_at(u64 address) const {
    if (address == 0) return "(null)";
    std::string text;
    while (const u64 next = load(address++, 1)) text += static_cast<char>(next);
    return text;
  }

  [[noreturn]] void crash(const char* deed) const { ptx::crash(c, in_, lane_, deed); }

  context c;

 private:
  const call_site& site_;
  const instruction& in_;
  int lane_;
};

/// The arguments lie one after another, each aligned to its size.
void print(const system_call& call) {
  const std::string format = call.text_at(call.argument(0));
  u64 next = call.argument(1);
  u64 count = 0;
  const auto take = [&](std::size_t size) {
    next = ceil_div(next, size) * size + size;
    ++count;
    return call.load(next - size, size);
  };
  std::string out;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end = format[at] == '%'
                                ? format.find_first_not_of("-+ #0123456789.*hlLzjt", at + 1)
                                : std::string::npos;
    if (end == std::string::npos) {
      out += format[at];
      continue;
    }
    std::string how;
    bool is_long = false;
    for (const char each : format.substr(at, end - at)) {
      is_long |= std::strchr("lzjt", each) != nullptr;
      if (each == '*') how += std::to_string(static_cast<s32>(take(4)) % 4096);
      if (std::strchr("*lLzjt", each) == nullptr) how += each;
    }
    const char kind = format[at = end];
    const auto append = [&](const char* length, auto value) {
      std::array<char, 8192> piece{};
      const int size =
          std::snprintf(piece.data(), piece.size(), (how + length + kind).c_str(), value);
      out.append(piece.data(), std::clamp<int>(size, 0, piece.size() - 1));
    };
    if (std::strchr("diuoxXc", kind) != nullptr) {
      is_long&& kind != 'c' ? append("l", take(8)) : append("", static_cast<s32>(take(4)));
    } else if (std::strchr("fFeEgGaA", kind) != nullptr) {
      append("", std::bit_cast<double>(take(8)));
    } else if (kind == 's') {
      append("", call.text_at(take(8)).c_str());
    } else if (kind == 'p') {
      append("", pointer_to(take(8)));
    } else {
      out += kind == '%' ? "%" : how + kind;
    }
  }
  // A GPU's buffer is not endless either.
  std::string* printed = call.c.launch.options.printed;
  if (printed != nullptr && printed->size() < 1 << 26) *printed += out;
  call.give(count);
}

void fail_assertion(const system_call& call) {
  const std::string condition = call.text_at(call.argument(0));
  const std::string file = call.text_at(call.argument(1));
  const auto line = static_cast<u32>(call.argument(2));
  const context& c = call.c;
  const auto place = simt::source_place::in(file, line);
  results::finding found = finding_at(simt::finding_kind::failed_assertion, place);
  found.message =
      fmt::format("assert({}) failed at {}, in {}", condition, place.text(),
                  c.launch.name_thread(c.own_block, c.own_warp, std::countr_zero(c.mask)));
  throw simt::trap(found);
}

void allocate_on_heap(const system_call& call) {
  if (call.c.launch.options.undo != nullptr) throw trial_over{};
  const u64 size = std::max<u64>(call.argument(0), 1);
  call.give(size > 1 << 30
                ? 0
                : call.c.launch.memory.allocate(size, memory_kind::device, "malloc").where.address);
}

void free_on_heap(const system_call& call) {
  if (call.c.launch.options.undo != nullptr) throw trial_over{};
  const u64 address = call.argument(0);
  if (address == 0) return;
  allocation* old = call.c.launch.memory.find(address);
  if (old == nullptr || old->where.address != address || old->where.name != "malloc")
    call.crash("frees what malloc did not give");
  call.c.launch.freed.push_back(old);
  call.c.launch.memory.empty(*old);
}

template <void (*Serve)(const system_call&)>
void for_each_caller(context& c, const instruction& in) {
  for_each_lane(c.mask, [&](int lane) { Serve({c, in, lane}); });
}

}  // namespace

handler system_function(std::string_view name) {
  return name == "vprintf"        ? for_each_caller<print>
         : name == "__assertfail" ? for_each_caller<fail_assertion>
         : name == "malloc"       ? for_each_caller<allocate_on_heap>
         : name == "free"         ? for_each_caller<free_on_heap>
                                  : nullptr;
}

}  // namespace cuvette::detail::ptx
