// The functions that allocate memory, of every kind.

#include <cuvette/geometry.hpp>

#include "base/pages.hpp"
#include "base/text.hpp"
#include "ptx/runtime/streams.hpp"
#include "simt/tracer/session.hpp"

struct CUmemPoolHandle_st {  // NOLINT(readability-identifier-naming)
  std::uint64_t release_threshold = 0;
};

namespace cuvette::detail::ptx {
namespace {

cudaError_t allocate(void** address, std::size_t size, memory_kind kind) {
  return api([&] {
    out(address) = nullptr;
    if (size == 0) return;
    constexpr std::size_t surely_fits = std::size_t{1} << 30;
    demand(size < surely_fits || simt::trace_session::current() != nullptr ||
               size < base::available_host_memory(),
           cudaErrorMemoryAllocation);
    watch_host();
    static constinit u64 count = 0;
    *address = pointer_to(device_memory::instance()
                              .allocate(size, kind, fmt::format("allocation #{}", ++count))
                              .where.address);
  });
}

allocation* starting_at(const void* address, std::initializer_list<memory_kind> kinds) {
  allocation* found = device_memory::instance().find(address_of(address));
  const bool fits = found != nullptr && found->where.address == address_of(address) &&
                    found->where.kind == simt::region_kind::buffer &&
                    std::ranges::count(kinds, found->kind) > 0;
  return fits ? found : nullptr;
}

allocation& allocation_to_free(const void* address, std::initializer_list<memory_kind> kinds) {
  if (allocation* found = starting_at(address, kinds)) return *found;
  report_call(simt::finding_kind::illegal_address,
              "illegal address: memory that was freed already, or that no matching call "
              "allocated, is freed");
  throw status{cudaErrorInvalidValue};
}

void release_when_idle(const allocation& old) {
  timeline::instance().wait_for_all();
  device_memory::instance().release(old);
}

cudaError_t release(void* address, std::initializer_list<memory_kind> kinds) {
  return api([&] {
    if (address != nullptr) release_when_idle(allocation_to_free(address, kinds));
  });
}

/// Every use of pooled memory must come after its allocation, and before its release.
operation claim_of_all(const allocation& pooled, const char* label) {
  return {label, [&pooled](const operation&, footprint* touched) {
            if (touched != nullptr)
              touched->bytes_of(pooled, footprint::writes).insert(0, pooled.where.size);
          }};
}

cudaError_t advise(const void* address) {
  return api([&] { demand(device_memory::instance().find(address_of(address)) != nullptr); });
}

}  // namespace
}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

extern "C" {

cudaError_t cudaMalloc(void** address, size_t size) {
  return allocate(address, size, memory_kind::device);
}
cudaError_t cudaMallocManaged(void** address, size_t size, unsigned) {
  return allocate(address, size, memory_kind::managed);
}
cudaError_t cudaMallocHost(void** address, size_t size) {
  return allocate(address, size, memory_kind::pinned);
}
cudaError_t cudaHostAlloc(void** address, size_t size, unsigned) {
  return cudaMallocHost(address, size);
}
cudaError_t cudaFree(void* address) {
  return release(address, {memory_kind::device, memory_kind::managed});
}
cudaError_t cudaFreeHost(void* address) { return release(address, {memory_kind::pinned}); }

cudaError_t cudaMallocPitch(void** address, size_t* pitch, size_t width, size_t height) {
  *pitch = cuvette::ceil_div(width, 512) * 512;
  return cudaMalloc(address, *pitch * height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* made, cudaExtent size) {
  *made = {nullptr, 0, size.width, size.height};
  return cudaMallocPitch(&made->ptr, &made->pitch, size.width, size.height * size.depth);
}

cudaError_t cudaHostRegister(void* address, size_t size, unsigned) {
  return api([&] {
    demand(address != nullptr && size > 0);
    demand(!device_memory::instance().overlaps(address_of(address), size),
           cudaErrorHostMemoryAlreadyRegistered);
    watch_host();
    device_memory::instance().adopt(address, size);
  });
}
cudaError_t cudaHostUnregister(void* address) {
  return api([&] {
    if (address == nullptr) return;
    // Programs unregister memory just in case, so this is no finding.
    const allocation* old = starting_at(address, {memory_kind::registered});
    if (old == nullptr) throw status{cudaErrorHostMemoryNotRegistered};
    release_when_idle(*old);
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned) {
  *on_device = on_host;
  return advise(on_host);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* about, const void* address) {
  return api([&] {
    const allocation* owner = device_memory::instance().find(address_of(address));
    cudaPointerAttributes& made = out(about) = {};
    made.type = owner == nullptr                      ? cudaMemoryTypeUnregistered
                : owner->kind == memory_kind::device  ? cudaMemoryTypeDevice
                : owner->kind == memory_kind::managed ? cudaMemoryTypeManaged
                                                      : cudaMemoryTypeHost;
    made.device = owner != nullptr ? 0 : cudaInvalidDeviceId;
    made.devicePointer = owner != nullptr ? const_cast<void*>(address) : nullptr;
    made.hostPointer = made.type != cudaMemoryTypeDevice ? const_cast<void*>(address) : nullptr;
  });
}

// Managed memory never moves.
#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* address, size_t, cudaMemLocation, unsigned,
                                 cudaStream_t) {
  return advise(address);
}
cudaError_t cudaMemAdvise(const void* address, size_t, cudaMemoryAdvise, cudaMemLocation) {
  return advise(address);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* address, size_t, int, cudaStream_t) {
  return advise(address);
}
cudaError_t cudaMemAdvise(const void* address, size_t, cudaMemoryAdvise, int) {
  return advise(address);
}
#endif
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* address, size_t, unsigned) {
  return advise(address);
}

// A pool keeps nothing, so that memory which is used after it was freed is seen.
cudaError_t cudaMallocAsync(void** address, size_t size, cudaStream_t stream) {
  const cudaError_t code = cudaMalloc(address, size);
  if (code != cudaSuccess || size == 0) return code;
  return api([&] {
    if (find_stream(stream).capture != nullptr) return;
    const allocation& made = *device_memory::instance().find(address_of(*address));
    submit(stream, claim_of_all(made, "the cudaMallocAsync"), cudaGraphNodeTypeMemAlloc);
  });
}
cudaError_t cudaMallocFromPoolAsync(void** address, size_t size, cudaMemPool_t,
                                    cudaStream_t stream) {
  return cudaMallocAsync(address, size, stream);
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return api([&] {
    // A graph's memory must serve each of its launches.
    if (address == nullptr || find_stream(stream).capture != nullptr) return;
    const allocation& old = allocation_to_free(address, {memory_kind::device});
    submit(stream, claim_of_all(old, "the cudaFreeAsync"), cudaGraphNodeTypeMemFree);
    device_memory::instance().release(old);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) {
  return api([&] { out(pool) = &lasting<CUmemPoolHandle_st>(); });
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}
cudaError_t cudaDeviceSetMemPool(int, cudaMemPool_t) {
  return api([] {});
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return api([&] { out(pool) = &lasting<handles<CUmemPoolHandle_st>>().add({}); });
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api([&] { lasting<handles<CUmemPoolHandle_st>>().erase(pool); });
}
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t) {
  return api([] {});
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* amount) {
  return api([&] {
    if (which == cudaMemPoolAttrReleaseThreshold)
      out(pool).release_threshold = out(static_cast<u64*>(amount));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr which, void* amount) {
  return api([&] {
    if (which != cudaMemPoolAttrReleaseThreshold)
      throw cuvette::detail::simt::unsupported(
          "the ptx backend knows no attribute of a memory pool but the release threshold, and is "
          "asked for another" +
          at_line(host_trace::here().line()));
    out(static_cast<u64*>(amount)) = out(pool).release_threshold;
  });
}
}
