// The functions of the driver that tensor maps need. Programs link them, or ask for them by name.

#include <cuda.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "ptx/machine/tensor_map.hpp"
#include "ptx/runtime/api.hpp"

namespace cuvette::detail::ptx {
namespace {

template <class Narrow, class Wide>
Narrow capped(Wide given) {
  return static_cast<Narrow>(std::min<u64>(given, std::numeric_limits<Narrow>::max()));
}

/// A map that is refused is stored too, so that a kernel that uses it can be told why.
CUresult store_map(tensor_map map, CUtensorMap* to) {
  const std::scoped_lock locked(runtime_lock());
  const host_trace trace = host_trace::here();
  auto& origins = tensor_map_origins();
  const auto [known, is_new] =
      lasting<std::map<decltype(trace.returns), u32>>().try_emplace(trace.returns, origins.size());
  if (is_new) origins.emplace_back([trace] { return at_line(trace.line()); });
  map.origin = known->second;
  std::memset(static_cast<void*>(to), 0, sizeof *to);
  std::memcpy(static_cast<void*>(to), &map, sizeof map);
  const std::string flaw = map.flaw();
  if (flaw.empty()) return CUDA_SUCCESS;
  const simt::source_place place = trace.line();
  simt::finding_log::instance().add(
      simt::finding_kind::bad_tensor_map, place,
      fmt::format("the tensor map{} is refused: {}", at_line(place), flaw),
      simt::severity::warning);
  return CUDA_ERROR_INVALID_VALUE;
}

void* driver_function(std::string_view name) {
  const std::map<std::string_view, void*> known{
      {"cuTensorMapEncodeTiled", reinterpret_cast<void*>(cuTensorMapEncodeTiled)},
      {"cuTensorMapReplaceAddress", reinterpret_cast<void*>(cuTensorMapReplaceAddress)},
      {"cuInit", reinterpret_cast<void*>(cuInit)},
      {"cuGetErrorName", reinterpret_cast<void*>(cuGetErrorName)},
      {"cuGetErrorString", reinterpret_cast<void*>(cuGetErrorString)}};
  const auto found = known.find(name);
  if (found != known.end()) return found->second;
  throw simt::unsupported(fmt::format("the ptx backend does not have {} of libcuda, asked for{}",
                                      base::printable(name), at_line(host_trace::here().line())));
}

CUresult describe_status(CUresult code, const char** text, const char* success,
                         const char* invalid) {
  if (text == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *text = code == CUDA_SUCCESS ? success : code == CUDA_ERROR_INVALID_VALUE ? invalid : nullptr;
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace
}  // namespace cuvette::detail::ptx

using namespace cuvette::detail::ptx;

extern "C" {

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult code, const char** text) {
  return describe_status(code, text, "CUDA_SUCCESS", "CUDA_ERROR_INVALID_VALUE");
}
CUresult cuGetErrorString(CUresult code, const char** text) {
  return describe_status(code, text, "no error", "invalid argument");
}

CUresult cuTensorMapEncodeTiled(CUtensorMap* made, CUtensorMapDataType elements, cuuint32_t rank,
                                void* address, const cuuint64_t* sides, const cuuint64_t* strides,
                                const cuuint32_t* box, const cuuint32_t* steps,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion, CUtensorMapFloatOOBfill fill) {
  if (made == nullptr || sides == nullptr || box == nullptr || steps == nullptr ||
      (rank > 1 && strides == nullptr))
    return CUDA_ERROR_INVALID_VALUE;
  if (interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) {
    const std::scoped_lock locked(runtime_lock());
    give_up("the ptx backend does not support the interleaved tensor map" +
            at_line(host_trace::here().line()));
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  tensor_map map{.address = address_of(address),
                 .rank = capped<u8>(rank),
                 .elements = static_cast<tensor_map::data>(capped<u8>(elements)),
                 .swizzle = capped<u8>(swizzle),
                 .fills_with_nan = fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE};
  for (std::size_t i = 0; i < rank && rank <= tensor_map::most_sides; ++i) {
    map.sides[i] = sides[i];
    map.box[i] = capped<u16>(box[i]);
    map.steps[i] = capped<u8>(steps[i]);
    if (i > 0) map.strides[i - 1] = strides[i - 1];
  }
  return store_map(map, made);
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* changed, void* address) {
  if (changed == nullptr) return CUDA_ERROR_INVALID_VALUE;
  tensor_map map;
  std::memcpy(static_cast<void*>(&map), changed, sizeof map);
  map.address = address_of(address);
  return store_map(map, changed);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult* result) {
  return api([&] {
    demand(name != nullptr);
    out(function) = driver_function(name);
    if (result != nullptr) *result = cudaDriverEntryPointSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long flags,
                                             cudaDriverEntryPointQueryResult* result) {
  return cudaGetDriverEntryPoint(name, function, flags, result);
}
}
