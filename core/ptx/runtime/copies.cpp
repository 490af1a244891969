#include "ptx/runtime/copies.hpp"

#include <cstring>

#include "base/text.hpp"
#include "ptx/runtime/registry.hpp"
#include "ptx/runtime/streams.hpp"
#include "simt/tracer/session.hpp"

namespace cuvette::detail::ptx {
namespace {

bool is_empty(cudaExtent size) { return size.width == 0 || size.height == 0 || size.depth == 0; }

std::size_t span_of(pitched side, cudaExtent size) {
  demand(size.height == 1 || side.pitch >= size.width, cudaErrorInvalidPitchValue);
  return (size.depth - 1) * side.slice + (size.height - 1) * side.pitch + size.width;
}

bool is_pageable(u64 address) {
  device_memory& memory = device_memory::instance();
  return !memory.is_device_address(address) && memory.find(address) == nullptr;
}

template <class Visit>
void for_each_row(cudaExtent size, const Visit& visit) {
  for (std::size_t z = 0; z < size.depth; ++z) {
    for (std::size_t y = 0; y < size.height; ++y)
      visit([&](pitched side) { return side.address + z * side.slice + y * side.pitch; });
  }
}

/// While launches are traced, a large transfer is only recorded.
bool is_carried_out(u64 from, cudaExtent size) {
  simt::trace_session* session = simt::trace_session::recording();
  return session == nullptr || session->add_transfer(from, size.width * size.height * size.depth);
}

void copy_row(u64 to, u64 from, std::size_t bytes, footprint* touched) {
  const std::byte* source = use_bytes(from, bytes, footprint::reads, touched);
  std::memmove(use_bytes(to, bytes, footprint::writes, touched), source, bytes);
  // A copy of what nothing wrote is no fault, but reading the copy is.
  const allocation* origin = device_memory::instance().find(from);
  allocation* target = device_memory::instance().find(to);
  if (touched != nullptr && origin != nullptr && origin->where.written != nullptr &&
      target != nullptr && target != origin)
    target->written.copy(to - target->where.address, origin->written, from - origin->where.address,
                         bytes);
}

enum class waiting : u8 { as_needed, unless_on_device };

template <class Make>
cudaError_t transfer(cudaStream_t stream, waiting how, const Make& make) {
  return api([&] {
    const copy_request request = make();
    submit(stream, request.checked(), cudaGraphNodeTypeMemcpy);
    const device_memory& memory = device_memory::instance();
    const bool on_device = memory.is_device_address(request.to.address) &&
                           memory.is_device_address(request.from.address);
    // Even an asynchronous copy is over when it returns, if it goes to pageable memory.
    if (how == waiting::unless_on_device
            ? !on_device
            : is_pageable(request.to.address) && find_stream(stream).capture == nullptr)
      wait_for(stream);
  });
}

void require_within(const simt::region& where, u64 address, std::size_t size, const char* verb,
                    const char* user) {
  if (size == 0 || where.holds(address, size)) return;
  report_call(
      simt::finding_kind::out_of_bounds,
      fmt::format("out-of-bounds {} of '{}', which has {}: {} from byte {}, by {}", verb,
                  where.name, base::counted(where.size, "byte"), base::counted(size, "byte"),
                  static_cast<s64>(address - where.address), user));
  throw status{cudaErrorInvalidValue};
}

u64 within_variable(const void* symbol, std::size_t offset, std::size_t bytes, const char* verb) {
  const simt::region& where = find_variable(symbol).where;
  require_within(where, where.address + offset, bytes, verb, "a copy");
  return where.address + offset;
}

pitched within_array(cudaArray_const_t handle, std::size_t byte, std::size_t y, std::size_t z = 0) {
  const cudaArray& array = lasting<handles<cudaArray>>()[handle];
  return {array.address + (z * array.rows() + y) * array.pitch() + byte, array.pitch(),
          array.pitch() * array.rows()};
}

}  // namespace

std::byte* use_bytes(u64 address, std::size_t size, footprint::use how, footprint* touched) {
  allocation* owner = device_memory::instance().find(address);
  if (owner == nullptr || !owner->where.holds(address, size)) {
    // A graph may outlive its memory.
    if (device_memory::instance().is_device_address(address))
      require_on_device(address, size, how == footprint::reads ? "read" : "write", "a graph");
    return pointer_to<std::byte>(address);
  }
  if (touched != nullptr) {
    touched->bytes_of(*owner, how).insert(address - owner->where.address, size);
    if (how == footprint::writes) owner->written.insert(address - owner->where.address, size);
  }
  return owner->at(address);
}

void require_on_device(u64 address, std::size_t size, const char* verb, const char* user) {
  device_memory& memory = device_memory::instance();
  if (const allocation* owner = memory.near(address)) {
    require_within(owner->where, address, size, verb, user);
    return;
  }
  report_call(simt::finding_kind::illegal_address,
              fmt::format("illegal address: a {} of {} by {}", verb,
                          memory.is_device_address(address) ? "device memory that was freed"
                          : address == 0                    ? "a null pointer"
                                         : "host memory in place of device memory",
                          user));
  throw status{cudaErrorInvalidValue};
}

operation copy_request::checked() const {
  if (is_empty(size)) return {};
  demand(kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const auto check = [&](pitched side, cudaMemcpyKind crossing, const char* verb) {
    const std::size_t span = span_of(side, size);
    if (kind == crossing || kind == cudaMemcpyDeviceToDevice || side.address == 0 ||
        !is_pageable(side.address)) {
      require_on_device(side.address, span, verb, "a copy");
    }
  };
  check(from, cudaMemcpyDeviceToHost, "read");
  check(to, cudaMemcpyHostToDevice, "write");
  return {"the copy", [request = *this](const operation&, footprint* touched) {
            if (!is_carried_out(request.from.address, request.size)) return;
            for_each_row(request.size, [&](const auto& row_of) {
              copy_row(row_of(request.to), row_of(request.from), request.size.width, touched);
            });
          }};
}

copy_request copy_of(const cudaMemcpy3DParms& how) {
  // Places in an array count texels, and then so does the width.
  std::size_t unit = 1;
  const auto side = [&](cudaArray_t array, cudaPos at, const cudaPitchedPtr& plain) -> pitched {
    const std::size_t slice = plain.pitch * plain.ysize;
    if (array == nullptr)
      return {address_of(plain.ptr) + at.z * slice + at.y * plain.pitch + at.x, plain.pitch, slice};
    unit = lasting<handles<cudaArray>>()[array].texel_bytes();
    return within_array(array, at.x * unit, at.y, at.z);
  };
  copy_request made{side(how.dstArray, how.dstPos, how.dstPtr),
                    side(how.srcArray, how.srcPos, how.srcPtr), how.extent, how.kind};
  made.size.width *= unit;
  return made;
}

operation checked_fill(pitched to, cudaExtent size, u64 pattern, std::size_t unit) {
  if (is_empty(size)) return {};
  demand(unit == 1 || unit == 2 || unit == 4);
  require_on_device(to.address, span_of(to, size), "write", "a memset");
  return {"the memset", [=](const operation&, footprint* touched) {
            if (!is_carried_out(0, size)) return;
            for_each_row(size, [&](const auto& row_of) {
              std::byte* row = use_bytes(row_of(to), size.width, footprint::writes, touched);
              if (unit == 1) std::memset(row, static_cast<u8>(pattern), size.width);
              for (std::size_t at = 0; unit > 1 && at < size.width; at += unit)
                std::memcpy(row + at, &pattern, unit);
            });
          }};
}

}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

// Each comes in two forms, of which one takes a stream.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CUVETTE_LIST(...) __VA_ARGS__
#define CUVETTE_COPY(name, parameters, ...)                                                        \
  cudaError_t name(CUVETTE_LIST parameters) {                                                      \
    return transfer(nullptr, waiting::unless_on_device, [&] { return copy_request __VA_ARGS__; }); \
  }                                                                                                \
  cudaError_t name##Async(CUVETTE_LIST parameters, cudaStream_t stream) {                          \
    return transfer(stream, waiting::as_needed, [&] { return copy_request __VA_ARGS__; });         \
  }
#define CUVETTE_FILL(name, parameters, to, size)                                                 \
  cudaError_t name##Async(CUVETTE_LIST parameters, cudaStream_t stream) {                        \
    return api([&] { submit(stream, checked_fill(to, size, value), cudaGraphNodeTypeMemset); }); \
  }                                                                                              \
  cudaError_t name(CUVETTE_LIST parameters) {                                                    \
    return api([&] {                                                                             \
      submit(nullptr, checked_fill(to, size, value), cudaGraphNodeTypeMemset);                   \
      if (!device_memory::instance().is_device_address(to.address)) wait_for(nullptr);           \
    });                                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

CUVETTE_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
             {{address_of(to)}, {address_of(from)}, {bytes, 1, 1}, kind})
CUVETTE_COPY(cudaMemcpyPeer, (void* to, int, const void* from, int, size_t bytes),
             {{address_of(to)}, {address_of(from)}, {bytes, 1, 1}})
CUVETTE_COPY(cudaMemcpy2D,
             (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
              size_t height, cudaMemcpyKind kind),
             {{address_of(to), to_pitch}, {address_of(from), from_pitch}, {width, height, 1}, kind})
CUVETTE_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* how), {copy_of(out(how))})
CUVETTE_COPY(
    cudaMemcpyToSymbol,
    (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
    {{within_variable(symbol, offset, bytes, "write")}, {address_of(from)}, {bytes, 1, 1}, kind})
CUVETTE_COPY(
    cudaMemcpyFromSymbol,
    (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
    {{address_of(to)}, {within_variable(symbol, offset, bytes, "read")}, {bytes, 1, 1}, kind})
CUVETTE_COPY(cudaMemcpyToArray,
             (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
              cudaMemcpyKind kind),
             {within_array(to, x, y), {address_of(from)}, {bytes, 1, 1}, kind})
CUVETTE_COPY(cudaMemcpyFromArray,
             (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
              cudaMemcpyKind kind),
             {{address_of(to)}, within_array(from, x, y), {bytes, 1, 1}, kind})
CUVETTE_COPY(cudaMemcpy2DToArray,
             (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
              size_t height, cudaMemcpyKind kind),
             {within_array(to, x, y), {address_of(from), pitch}, {width, height, 1}, kind})
CUVETTE_COPY(cudaMemcpy2DFromArray,
             (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
              size_t height, cudaMemcpyKind kind),
             {{address_of(to), pitch}, within_array(from, x, y), {width, height, 1}, kind})

CUVETTE_FILL(cudaMemset, (void* first, int value, size_t bytes), (pitched{address_of(first)}),
             (cudaExtent{bytes, 1, 1}))
CUVETTE_FILL(cudaMemset2D, (void* first, size_t pitch, int value, size_t width, size_t height),
             (pitched{address_of(first), pitch}), (cudaExtent{width, height, 1}))
CUVETTE_FILL(cudaMemset3D, (cudaPitchedPtr first, int value, cudaExtent sides),
             (pitched{address_of(first.ptr), first.pitch, first.pitch* first.ysize}), sides)

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return api([&] { out(address) = pointer_to(find_variable(symbol).where.address); });
}
cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api([&] { out(size) = find_variable(symbol).where.size; });
}
}

#undef CUVETTE_LIST
#undef CUVETTE_COPY
#undef CUVETTE_FILL
