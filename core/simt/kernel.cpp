#include "simt/kernel.hpp"

#include "base/text.hpp"

namespace cuvette::detail::simt {
namespace {

std::string coordinates(std::int64_t index, extent size) {
  const std::int64_t x = index % size.x;
  const std::int64_t y = index / size.x % size.y;
  if (size.z > 1) return fmt::format("({}, {}, {})", x, y, index / size.x / size.y);
  return size.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

const char* noun(access_form form) {
  if (form.atomic()) return form.scope == memory_scope::block ? "block-scoped atomic" : "atomic";
  if (form.order == memory_order::tensor_core) return "read of a wgmma";
  if (form.asynchronous()) return "asynchronous copy";
  return form.reads_only() ? "read" : "write";
}

}  // namespace

std::string name_block(const geometry& shape, std::int64_t block) {
  return "block " + coordinates(block, shape.grid);
}

std::string name_thread(const geometry& shape, std::int64_t block, int thread) {
  return fmt::format("thread {} of {}", coordinates(thread, shape.block), name_block(shape, block));
}

std::string describe_access(const kernel& code, const geometry& shape, std::int64_t block,
                            const lane_access& access) {
  return fmt::format("the {} by {} at {}", noun(access.form),
                     name_thread(shape, block, access.thread),
                     code.source_line(access.site).text());
}

fault stray_access(const kernel& code, const geometry& shape, std::int64_t block,
                   const lane_access& access, const region* near, const char* remark) {
  const source_place place = code.source_line(access.site);
  const std::string culprit = describe_access(code, shape, block, access);
  if (near == nullptr) {
    constexpr std::uintptr_t first_megabyte = 1 << 20;
    return {
        finding_kind::illegal_address, place,
        fmt::format("illegal address: {} goes {}", culprit,
                    access.address < first_megabyte
                        ? "through a null pointer"
                        : "outside all device memory; is it a host pointer, was it freed, or did "
                          "an index overflow?")};
  }
  const std::size_t unit = near->element_size != 0 ? near->element_size : access.size;
  const bool straddles = near->holds(access.address, 1);
  return {finding_kind::out_of_bounds, place,
          fmt::format(
              "out-of-bounds {} of {}, which has {} of {}: {}{}", noun(access.form),
              near->element(straddles ? near->address + near->size : access.address, access.size),
              base::counted(near->size / unit, "element"), base::counted(unit, "byte"), culprit,
              remark)};
}

fault misaligned_access(const kernel& code, const geometry& shape, std::int64_t block,
                        const lane_access& access, const region* near) {
  const source_place place = code.source_line(access.site);
  return {finding_kind::misaligned_access, place,
          fmt::format(
              "misaligned access to {}: {} at {} needs a multiple of {} bytes, and is {} past one",
              near != nullptr ? near->place(access.address, 0) : "a local variable",
              name_thread(shape, block, access.thread), place.text(), access.size,
              access.address % access.size)};
}

}  // namespace cuvette::detail::simt
